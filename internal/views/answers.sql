CREATE OR REPLACE MACRO local_day(moment) AS timezone(lake_timezone(), moment)::DATE;
CREATE OR REPLACE MACRO local_month(moment) AS strftime(local_day(moment), '%Y-%m');

-- Some zones skip or repeat the hour before or after midnight. Coming at it
-- from both sides finds the first instant of the day in each case.
CREATE OR REPLACE MACRO local_midnight(day) AS least(
    timezone(lake_timezone(), day::DATE::TIMESTAMP),
    timezone(lake_timezone(), day::DATE::TIMESTAMP - INTERVAL 1 MICROSECOND) + INTERVAL 1 MICROSECOND);

-- The part of an attempt's run time that was lost. Unlike a product with
-- alloc_cpus, it holds for an attempt that was resized.
CREATE OR REPLACE MACRO lost_share(lost_seconds, wall_seconds) AS
    CASE WHEN lost_seconds = 0 THEN 0 ELSE lost_seconds / nullif(wall_seconds, 0) END;

-- The records of a log that was read in the wrong zone keep their times as read.
CREATE OR REPLACE MACRO zone_slack(doubts) AS to_hours(CASE WHEN list_contains(doubts, 'zone_conflict') THEN 26 ELSE 0 END);

-- An ASOF join finds at most one job, so no event is lost or doubled.
CREATE OR REPLACE VIEW job_events AS
WITH lives AS (
    SELECT cluster, scheduler, job_id, raw_job_id, job_key,
        first_event_time - zone_slack(doubts) AS first_event_time, last_event_time + zone_slack(doubts) AS last_event_time
    FROM jobs
)
SELECT
    CASE
        WHEN e.record_kind = 'event' AND e.event_code LIKE '1__' THEN NULL
        WHEN e.event_time <= by_id.last_event_time THEN by_id.job_key
        WHEN e.event_time <= by_raw_id.last_event_time AND NOT contains(e.job_id, '[') THEN by_raw_id.job_key
    END AS job_key,
    e.*
FROM events e
ASOF LEFT JOIN lives by_id
    ON e.cluster = by_id.cluster AND e.scheduler = by_id.scheduler
    AND e.job_id = by_id.job_id AND e.event_time >= by_id.first_event_time
ASOF LEFT JOIN lives by_raw_id
    ON e.cluster = by_raw_id.cluster AND e.scheduler = by_raw_id.scheduler
    AND e.raw_job_id = by_raw_id.raw_job_id AND e.event_time >= by_raw_id.first_event_time;
COMMENT ON VIEW job_events IS 'Every event, with the job_key of its job. That is NULL for waiting array ranges, and for events of a whole HTCondor cluster or of an execute point.';

CREATE OR REPLACE VIEW usage_detail AS
WITH seen AS (
    SELECT job_key, sum(wall_seconds) AS wall, sum(core_seconds) AS core, sum(gpu_seconds) AS gpu,
        sum(node_seconds) AS node, sum(billing_seconds) AS billed
    FROM attempts
    GROUP BY job_key
), runs AS (
    SELECT a.cluster, job_key, a.scheduler, a.job_id, a.attempt, a.user_name, a.group_name, a.account, a.queue, a.qos,
        a.reservation, a.wckey, a.grid_site, a.gpu_type, a.outcome, a.failed_host, a.reason,
        a.start_time,
        -- A runaway counts up to its limit, which is before its job's last event.
        coalesce(a.end_time, least(j.last_event_time,
            a.start_time + to_microseconds((1e6 * (a.wall_seconds + coalesce(a.suspended_seconds, 0)))::BIGINT))) AS end_time,
        a.wall_seconds AS wall, a.core_seconds AS core, a.gpu_seconds AS gpu,
        a.node_seconds AS node, a.billing_seconds AS billed,
        a.core_seconds * lost_share(a.lost_seconds, a.wall_seconds) AS lost_core
    FROM attempts a JOIN jobs j USING (job_key)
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
