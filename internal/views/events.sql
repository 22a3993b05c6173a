-- No two zones are further apart than this.
CREATE OR REPLACE MACRO zone_slack() AS to_hours(26);

CREATE OR REPLACE MACRO seconds_between(earlier, later) AS round(epoch(later::TIMESTAMPTZ) - epoch(earlier::TIMESTAMPTZ))::BIGINT;

-- The jobs with the doubt zone_conflict, under each id that their records may give.
CREATE OR REPLACE MACRO misread_jobs() AS TABLE
SELECT cluster, scheduler, unnest(list_distinct([job_id, raw_job_id])) AS id, job_id, job_key, first_event_time, last_event_time
FROM jobs
WHERE list_contains(doubts, 'zone_conflict');

-- A log that was read in the wrong zone keeps its times as read, while its jobs have their true
-- ones. This finds the error from the starts, and the submissions of jobs that never started: a
-- log's 10:10 may be an attempt's 08:10. Where several errors fit, that of most records wins.
CREATE OR REPLACE MACRO zone_errors() AS TABLE
WITH true_times AS (
    SELECT cluster, scheduler, job_id, id, kind, true_time, bool_or(t.job_key = m.job_key) AS is_in_doubt
    FROM (
        SELECT cluster, scheduler, job_id, job_key, 'start' AS kind, start_time AS true_time FROM attempts
        UNION ALL
        SELECT cluster, scheduler, job_id, job_key, 'submit', submit_time FROM jobs WHERE attempt_count = 0) t
    JOIN misread_jobs() m USING (cluster, scheduler, job_id)
    GROUP BY cluster, scheduler, job_id, id, kind, true_time
), read_times AS (
    SELECT cluster, scheduler, job_id AS id, source_id,
        if(start_time IS NOT NULL OR event_type = 'start', 'start', 'submit') AS kind,
        coalesce(start_time, if(event_type IN ('start', 'submit'), event_time, submit_time)) AS read_time
    FROM events
    WHERE utc_offset_seconds IS NOT NULL AND step_id IS NULL
), pairs AS (
    SELECT cluster, scheduler, job_id, source_id, is_in_doubt,
        seconds_between(true_time, read_time) AS apart_seconds,
        900 * round(apart_seconds / 900)::BIGINT AS error_seconds
    FROM read_times JOIN true_times USING (cluster, scheduler, id, kind)
    -- Zones lie whole quarters of an hour apart, and formats round a time differently.
    WHERE abs(apart_seconds - error_seconds) <= 2 AND abs(error_seconds) <= epoch(zone_slack())
    -- A time that is right as read speaks for no error.
    QUALIFY error_seconds = 0 OR NOT bool_or(error_seconds = 0) OVER (PARTITION BY cluster, scheduler, id, source_id, read_time)
)
SELECT cluster, scheduler, id, source_id, error_seconds
FROM pairs JOIN (SELECT DISTINCT cluster, scheduler, job_id, id FROM true_times) USING (cluster, scheduler, job_id)
WHERE is_in_doubt
GROUP BY cluster, scheduler, id, source_id, error_seconds
QUALIFY 1 = row_number() OVER (
    PARTITION BY cluster, scheduler, id, source_id ORDER BY count(*) DESC, abs(error_seconds), error_seconds);

-- Every event with its job, and with how much too late it was read. No join here finds more
-- than one row, so no event is lost or doubled.
CREATE OR REPLACE MACRO placed_events() AS TABLE
WITH in_doubt AS (
    SELECT cluster, scheduler, id,
        list({job_key: job_key, since: first_event_time, until: last_event_time}) AS jobs,
        -- The last task of an array keeps its number, which at first stands for all that wait.
        bool_or(starts_with(job_id, id || '_') AND NOT contains(job_id, '[')) AS is_array
    FROM misread_jobs()
    GROUP BY cluster, scheduler, id
), claims AS (
    SELECT e.*, misread.error_seconds,
        [j.job_key FOR j IN in_doubt.jobs
            IF e.event_time - to_seconds(misread.error_seconds) BETWEEN j.since AND j.until][1] AS corrected_key,
        CASE
            WHEN e.event_time <= by_id.last_event_time THEN by_id.job_key
            WHEN e.event_time <= by_raw_id.last_event_time AND NOT contains(e.job_id, '[') THEN by_raw_id.job_key
        END AS enclosing_key,
        [j.job_key FOR j IN in_doubt.jobs
            IF NOT in_doubt.is_array AND e.event_time BETWEEN j.since - zone_slack() AND j.until + zone_slack()] AS near_keys
    FROM events e
    ASOF LEFT JOIN jobs by_id
        ON e.cluster = by_id.cluster AND e.scheduler = by_id.scheduler
        AND e.job_id = by_id.job_id AND e.event_time >= by_id.first_event_time
    -- DuckDB's ASOF join would take two NULLs for equal.
    ASOF LEFT JOIN (FROM jobs WHERE raw_job_id IS NOT NULL) by_raw_id
        ON e.cluster = by_raw_id.cluster AND e.scheduler = by_raw_id.scheduler
        AND e.raw_job_id = by_raw_id.raw_job_id AND e.event_time >= by_raw_id.first_event_time
    LEFT JOIN in_doubt
        ON e.cluster = in_doubt.cluster AND e.scheduler = in_doubt.scheduler
        AND in_doubt.id = CASE WHEN e.utc_offset_seconds IS NOT NULL THEN e.job_id END
    LEFT JOIN zone_errors() misread
        ON e.cluster = misread.cluster AND e.scheduler = misread.scheduler
        AND e.job_id = misread.id AND e.source_id = misread.source_id
)
SELECT
    CASE
        WHEN record_kind = 'event' AND event_code LIKE '1__' THEN NULL
        ELSE coalesce(corrected_key, enclosing_key, CASE WHEN len(near_keys) = 1 THEN near_keys[1] END)
    END AS job_key,
    to_seconds(CASE WHEN corrected_key IS NULL THEN 0 ELSE error_seconds END) AS zone_error,
    * EXCLUDE (error_seconds, corrected_key, enclosing_key, near_keys)
FROM claims;

CREATE OR REPLACE VIEW job_events AS
SELECT * EXCLUDE (zone_error) FROM placed_events();
COMMENT ON VIEW job_events IS 'Every event, with the job_key of its job. That is NULL for waiting array ranges, for events of a whole HTCondor cluster or of an execute point, and where a wrong zone or year leaves the job unclear.';

CREATE OR REPLACE VIEW steps AS
WITH records AS (
    SELECT e.cluster, job_key, j.job_id, step_id, e.job_name, e.state, e.exit_code,
        e.elapsed_seconds, e.suspended_seconds, e.cpu_seconds, e.max_rss_bytes,
        e.start_time - zone_error AS start_time,
        e.end_time - zone_error AS end_time,
        e.event_time - zone_error AS event_time,
        (e.end_time IS NOT NULL OR e.state NOT IN ('pending', 'running', 'suspended', 'unknown')) IS TRUE AS is_final,
        e.utc_offset_seconds IS NULL AS is_exact
    FROM placed_events() e JOIN jobs j USING (job_key)
    WHERE record_kind = 'sacct' AND step_id IS NOT NULL
), merged AS (
    -- A requeued job repeats its step ids. As in attempts, a step is of the last attempt to start
    -- before it, give or take two seconds. Where no attempt is on record, only its start tells.
    SELECT r.cluster, r.job_key, r.job_id, step_id,
        -- A dump may lack any column, so each comes from the best record that has it.
        arg_max(state, (is_final, event_time, state)) AS state,
        arg_max(r.end_time, (is_exact, r.end_time)) AS end_time,
        arg_max(r.start_time, (is_exact, r.start_time)) AS start_time,
        max(r.exit_code) FILTER (is_final) AS exit_code,
        if(bool_or(is_final), max(elapsed_seconds) FILTER (is_final), max(elapsed_seconds)) AS elapsed_seconds,
        max(job_name) AS step_name,
        -- A step's figures only grow.
        max(r.suspended_seconds) AS suspended_seconds,
        max(r.cpu_seconds) AS cpu_seconds,
        max(max_rss_bytes) AS max_rss_bytes
    FROM records r
    ASOF LEFT JOIN attempts a
        ON r.job_key = a.job_key AND coalesce(r.start_time, event_time) + to_seconds(2) >= a.start_time
    GROUP BY r.cluster, r.job_key, r.job_id, step_id, coalesce(a.start_time, r.start_time)
)
SELECT cluster, job_key, job_id, step_id, step_name, state, exit_code, start_time, end_time,
    coalesce(elapsed_seconds, seconds_between(start_time, end_time) - coalesce(suspended_seconds, 0)) AS wall_seconds,
    cpu_seconds, max_rss_bytes
FROM merged;
COMMENT ON VIEW steps IS 'One row per Slurm step of each attempt, from its best record: a final one beats a live one, and a later an earlier. Only sacct shows steps. They overlap, so add up their CPU time, but never their run time or memory.';
COMMENT ON COLUMN steps.cluster IS 'The cluster of its job.';
COMMENT ON COLUMN steps.job_key IS 'Joins jobs.';
COMMENT ON COLUMN steps.job_id IS 'The id of its job, as in jobs.';
COMMENT ON COLUMN steps.step_id IS 'batch, extern, interactive or a number. Each attempt of a requeued job uses them again, and start_time tells those apart.';
COMMENT ON COLUMN steps.step_name IS 'Its name, which by default is that of its program.';
COMMENT ON COLUMN steps.state IS 'Its state as last seen, in the words of jobs.state. A step can fail in a job that completes.';
COMMENT ON COLUMN steps.exit_code IS 'The exit status, if it exited by itself.';
COMMENT ON COLUMN steps.start_time IS 'When it started.';
COMMENT ON COLUMN steps.end_time IS 'When it ended. NULL if no record shows its end.';
COMMENT ON COLUMN steps.wall_seconds IS 'Run time without suspension; for a running step, up to its last record.';
COMMENT ON COLUMN steps.cpu_seconds IS 'User plus system CPU time. Slurm measures it when the step ends.';
COMMENT ON COLUMN steps.max_rss_bytes IS 'Peak memory of its largest single task.';
