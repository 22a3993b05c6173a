-- The part of an attempt's run time that was lost. Unlike a product with
-- alloc_cpus, it holds for an attempt that was resized.
CREATE OR REPLACE MACRO lost_share(lost_seconds, wall_seconds) AS
    CASE WHEN lost_seconds = 0 THEN 0 ELSE lost_seconds / nullif(wall_seconds, 0) END;

-- Every attempt, with the moment up to which its hours count. Without an end that is its job's
-- last event, or for a runaway its time limit, which is earlier.
CREATE OR REPLACE MACRO counted_attempts() AS TABLE
SELECT *, end_time AS counted_until
FROM attempts
WHERE end_time IS NOT NULL
UNION ALL
SELECT a.*, least(j.last_event_time,
    a.start_time + to_microseconds((1e6 * (a.wall_seconds + coalesce(a.suspended_seconds, 0)))::BIGINT))
FROM attempts a JOIN jobs j USING (job_key)
WHERE a.end_time IS NULL;

CREATE OR REPLACE VIEW usage_detail AS
WITH seen AS (
    SELECT job_key, sum(wall_seconds) AS wall, sum(core_seconds) AS core, sum(gpu_seconds) AS gpu,
        sum(node_seconds) AS node, sum(billing_seconds) AS billed
    FROM attempts
    GROUP BY job_key
), runs AS (
    SELECT cluster, job_key, scheduler, job_id, attempt, user_name, group_name, account, queue, qos,
        reservation, wckey, grid_site, gpu_type, outcome, failed_host, reason,
        start_time, counted_until AS end_time,
        wall_seconds AS wall, core_seconds AS core, gpu_seconds AS gpu,
        node_seconds AS node, billing_seconds AS billed,
        core_seconds * lost_share(lost_seconds, wall_seconds) AS lost_core
    FROM counted_attempts()
    UNION ALL
    -- What a job used in attempts that no log shows is booked at its start.
    SELECT cluster, job_key, scheduler, job_id, NULL, user_name, group_name, account, queue, qos,
        reservation, wckey, grid_site, gpu_type, NULL, NULL, NULL,
        coalesce(start_time, first_event_time), coalesce(start_time, first_event_time),
        wall_seconds - coalesce(wall, 0), core_seconds - coalesce(core, 0), gpu_seconds - coalesce(gpu, 0),
        -- The jobs of the first release have neither of these sums.
        coalesce(node_seconds - coalesce(node, 0), (wall_seconds - coalesce(wall, 0)) * alloc_nodes),
        coalesce(billing_seconds - coalesce(billed, 0), (wall_seconds - coalesce(wall, 0)) * billing),
        NULL
    FROM jobs LEFT JOIN seen USING (job_key)
    WHERE abs(wall_seconds - coalesce(wall, 0)) > 0.001
        OR abs(core_seconds - coalesce(core, 0)) > 0.001
        OR abs(gpu_seconds - coalesce(gpu, 0)) > 0.001
), spans AS (
    -- A run of no length gets one microsecond, so that it falls on a day.
    SELECT *, epoch_us(start_time) AS from_us, greatest(epoch_us(end_time), from_us + 1) AS to_us
    FROM runs
), days AS (
    SELECT day::DATE AS day,
        epoch_us(local_midnight(day)) AS from_us,
        epoch_us(local_midnight(day::DATE + 1)) AS to_us
    FROM (
        SELECT unnest(generate_series(
            local_day(min(start_time))::TIMESTAMP,
            local_day(max(greatest(start_time, end_time)))::TIMESTAMP,
            INTERVAL 1 DAY)) AS day
        FROM runs)
), shares AS (
    SELECT s.*, d.day,
        (least(s.to_us, d.to_us) - greatest(s.from_us, d.from_us)) / (s.to_us - s.from_us) AS share
    FROM spans s JOIN days d ON s.from_us < d.to_us AND s.to_us > d.from_us
)
SELECT day, * EXCLUDE (day, start_time, end_time, from_us, to_us, share, wall, core, gpu, node, billed, lost_core),
    wall * share / 3600 AS wall_hours,
    core * share / 3600 AS core_hours,
    gpu * share / 3600 AS gpu_hours,
    node * share / 3600 AS node_hours,
    billed * share / 3600 AS billing_hours,
    lost_core * share / 3600 AS lost_core_hours
FROM shares;
COMMENT ON VIEW usage_detail IS 'Allocated hours per attempt and day, split at midnight in lake_timezone(). What a job used in attempts that no log shows is a row with no attempt.';

CREATE OR REPLACE VIEW usage_daily AS
SELECT day, cluster, account, user_name, queue,
    fsum(core_hours) AS core_hours,
    fsum(gpu_hours) AS gpu_hours,
    fsum(billing_hours) AS billing_hours,
    fsum(lost_core_hours) AS lost_core_hours,
    fsum(wall_hours) AS wall_hours,
    fsum(node_hours) AS node_hours
FROM usage_detail
GROUP BY ALL;
COMMENT ON VIEW usage_daily IS 'Allocated hours per day, with each attempt split at midnight in lake_timezone(). Adds up to jobs.';

CREATE OR REPLACE VIEW usage_monthly AS
SELECT strftime(day, '%Y-%m') AS month, cluster, account, user_name, queue,
    fsum(core_hours) AS core_hours,
    fsum(gpu_hours) AS gpu_hours,
    fsum(billing_hours) AS billing_hours,
    fsum(lost_core_hours) AS lost_core_hours,
    fsum(wall_hours) AS wall_hours,
    fsum(node_hours) AS node_hours
FROM usage_daily
GROUP BY ALL;
COMMENT ON VIEW usage_monthly IS 'usage_daily, added up by month (YYYY-MM).';

CREATE OR REPLACE VIEW host_usage AS
WITH placed AS (
    SELECT job_key, attempt, CASE WHEN len(hosts) > 0 THEN list_distinct(hosts) ELSE [NULL] END AS hosts
    FROM attempts
), shares AS (
    SELECT day, cluster, unnest(hosts) AS host,
        core_hours / len(hosts) AS core_hours,
        gpu_hours / len(hosts) AS gpu_hours
    FROM usage_detail JOIN placed USING (job_key, attempt)
)
SELECT day, cluster, host, fsum(core_hours) AS core_hours, fsum(gpu_hours) AS gpu_hours, count(*) AS attempts
FROM shares
GROUP BY day, cluster, host;
COMMENT ON VIEW host_usage IS 'Allocated hours per day and host. An attempt''s hours are split over days as in usage_detail, and evenly over its distinct hosts. Adds up to attempts, so it lacks what jobs used in attempts that no log shows.';
COMMENT ON COLUMN host_usage.day IS 'The day in lake_timezone().';
COMMENT ON COLUMN host_usage.cluster IS 'The cluster of the attempts.';
COMMENT ON COLUMN host_usage.host IS 'The host. NULL for attempts whose hosts no log names.';
COMMENT ON COLUMN host_usage.core_hours IS 'The host''s share of the core hours. NULL if none of its attempts states its CPUs.';
COMMENT ON COLUMN host_usage.gpu_hours IS 'The host''s share of the GPU hours. NULL if none of its attempts states its GPUs.';
COMMENT ON COLUMN host_usage.attempts IS 'Attempts that ran there that day. One counts on each of its hosts and days, so these do not add up.';
