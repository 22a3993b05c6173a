CREATE OR REPLACE VIEW wait_times AS
SELECT local_month(start_time) AS month, cluster, queue,
    count(*) AS jobs,
    quantile_disc(wait_seconds, 0.5) AS p50_seconds,
    quantile_disc(wait_seconds, 0.9) AS p90_seconds,
    quantile_disc(wait_seconds, 0.99) AS p99_seconds,
    max(wait_seconds) AS max_seconds,
    quantile_disc(eligible_wait_seconds, 0.5) AS eligible_p50_seconds,
    quantile_disc(eligible_wait_seconds, 0.9) AS eligible_p90_seconds,
    quantile_disc(eligible_wait_seconds, 0.99) AS eligible_p99_seconds
FROM jobs
WHERE wait_seconds IS NOT NULL
GROUP BY ALL;
COMMENT ON VIEW wait_times IS 'Percentiles of the wait for the first start, from submission and from becoming eligible, by the month of that start.';

CREATE OR REPLACE VIEW lost_work AS
SELECT j.cluster, job_key, j.job_id, j.user_name, j.account, j.queue, j.state, j.attempt_count,
    count(*) FILTER (a.lost) AS lost_attempts,
    fsum(a.lost_seconds) / 3600 AS lost_wall_hours,
    fsum(a.core_seconds * lost_share(a.lost_seconds, a.wall_seconds)) / 3600 AS lost_core_hours,
    fsum(a.gpu_seconds * lost_share(a.lost_seconds, a.wall_seconds)) / 3600 AS lost_gpu_hours,
    list_sort(list(DISTINCT a.outcome)) AS outcomes,
    max(a.end_time) AS last_lost_time
FROM attempts a JOIN jobs j USING (job_key)
WHERE a.lost OR a.lost_seconds > 0
GROUP BY ALL;
COMMENT ON VIEW lost_work IS 'One row per job, finished or not, that lost run time or an attempt to an interruption.';

CREATE OR REPLACE VIEW host_failures AS
WITH ended AS (
    SELECT end_time, cluster, user_name, outcome, failed_host,
        unnest(CASE WHEN failed_host IS NULL OR list_contains(hosts, failed_host)
            THEN hosts ELSE list_append(hosts, failed_host) END) AS host
    FROM attempts
    WHERE end_time IS NOT NULL
), counted AS (
    -- Where the log blames one host, the others get no outcome.
    SELECT local_month(end_time) AS month, cluster, host, user_name,
        CASE WHEN failed_host IS NULL OR host = failed_host THEN outcome END AS outcome,
        false AS failed_start
    FROM ended
    UNION ALL
    -- The times of failed starts are only in events, and most come just before this one.
    SELECT local_month(coalesce(start_time, last_event_time)), cluster, unnest(failed_start_hosts), user_name, NULL, true
    FROM jobs
    WHERE failed_start_count > 0
)
SELECT month, cluster, host,
    count(*) FILTER (NOT failed_start) AS attempts,
    count(*) FILTER (outcome IN ('failed', 'node_fail', 'lost_contact')) AS failures,
    failures / nullif(count(*) FILTER (NOT failed_start), 0) AS failure_rate,
    count(*) FILTER (outcome IN ('node_fail', 'lost_contact')) AS host_faults,
    count(*) FILTER (outcome IN ('evicted', 'preempted')) AS evictions,
    count(DISTINCT user_name) FILTER (failed_start OR outcome IN ('failed', 'node_fail', 'lost_contact')) AS users_affected,
    count(*) FILTER (failed_start) AS failed_starts
FROM counted
GROUP BY month, cluster, host;
COMMENT ON VIEW host_failures IS 'Attempts that ended on each host, how many of them failed, and failed starts. A failure counts on the host that the log blames, else on all hosts of its attempt.';

CREATE OR REPLACE MACRO waste_by_user(
    cpu_efficiency_below := 0.25,
    memory_efficiency_below := 0.25,
    min_wall_seconds := 600,
    min_unused_gib := 4,
    from_month := '0000-01',
    to_month := '9999-12'
) AS TABLE
WITH measured AS (
    -- An attempt whose CPU time is unknown is not an idle one.
    SELECT job_key, sum(core_seconds) AS core
    FROM attempts
    WHERE cpu_seconds IS NOT NULL
    GROUP BY job_key
), judged AS (
    SELECT cluster, user_name, core_seconds, wall_seconds,
        CASE WHEN cpu_efficiency IS NOT NULL THEN coalesce(measured.core, core_seconds) END AS core_given,
        core_given * cpu_efficiency AS core_used,
        cpu_efficiency < cpu_efficiency_below AND coalesce(alloc_gpus, request_gpus, 0) = 0 AS low_cpu,
        CASE WHEN memory_efficiency IS NOT NULL
            THEN coalesce(nullif(alloc_memory_bytes, 0), request_memory_bytes) / 2 ** 30 END AS gib_given,
        gib_given * memory_efficiency AS gib_used,
        memory_efficiency < memory_efficiency_below AND gib_given - gib_used >= min_unused_gib AS low_memory
    FROM jobs LEFT JOIN measured USING (job_key)
    WHERE wall_seconds >= min_wall_seconds
        AND local_month(coalesce(end_time, last_event_time)) BETWEEN from_month AND to_month
)
SELECT cluster, user_name,
    count(*) AS jobs,
    fsum(core_seconds) / 3600 AS core_hours,
    fsum(core_used) / nullif(fsum(core_given), 0) AS cpu_efficiency,
    count(*) FILTER (low_cpu) AS low_cpu_jobs,
    fsum((core_given - core_used) * low_cpu::INTEGER) / 3600 AS idle_core_hours,
    fsum(gib_used * wall_seconds) / nullif(fsum(gib_given * wall_seconds), 0) AS memory_efficiency,
    count(*) FILTER (low_memory) AS low_memory_jobs,
    fsum((gib_given - gib_used) * wall_seconds * low_memory::INTEGER) / 3600 AS unused_gib_hours
FROM judged
GROUP BY cluster, user_name
ORDER BY idle_core_hours DESC NULLS LAST, unused_gib_hours DESC NULLS LAST, cluster, user_name;
