-- DAGMan's rule: a try is one HTCondor cluster, and fails if any of its jobs
-- does. The last try counts, and its POST script overrules its jobs.
CREATE OR REPLACE VIEW dag_nodes AS
SELECT
    cluster, dag_id, dag_node,
    count(*) OVER node AS tries,
    max(post_exit_code) AS post_exit_code,
    CASE
        WHEN max(jobs.post_exit_code) = 0 THEN 'done'
        WHEN max(jobs.post_exit_code) <> 0 OR bool_or(state IN ('failed', 'cancelled')) THEN 'failed'
        WHEN bool_and(state = 'completed') THEN 'done'
        ELSE 'unfinished'
    END AS result
FROM jobs
WHERE dag_node IS NOT NULL
GROUP BY cluster, dag_id, dag_node, job_number
WINDOW node AS (PARTITION BY cluster, dag_id, dag_node)
QUALIFY job_number = max(job_number) OVER node;
COMMENT ON VIEW dag_nodes IS 'One row per DAG node that submitted a job, with DAGMan''s verdict: done, failed or unfinished.';
