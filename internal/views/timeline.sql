-- The task numbers in a Slurm id: 2, 3, 4, 9 and 11 in 123_[2-4,9-11:2%5], and 7 in 123_7.
-- What sacct has cut off, as in 123_[1,3,5..., is left out.
CREATE OR REPLACE MACRO array_tasks(job_id) AS flatten([
    generate_series(numbers[1]::BIGINT, coalesce(numbers[2], numbers[1])::BIGINT, coalesce(numbers[3], '1')::BIGINT)
    FOR numbers IN [
        regexp_split_to_array(item, '[-:]')
        FOR item IN string_split(regexp_extract(job_id, '^\d+_\[?([^%\]]*)', 1), ',')
        IF regexp_full_match(item, '\d{1,7}(-\d{1,7}(:[1-9]\d{0,6})?)?')]]);

-- Each wait for a first start, with the number of jobs that it stands for.
CREATE OR REPLACE MACRO first_waits() AS TABLE
WITH unstarted AS (
    SELECT * FROM jobs WHERE start_time IS NULL AND wall_seconds = 0
), log_ends AS (
    SELECT cluster, source_id, max(greatest(last_event_time, covers_to)) AS log_end
    FROM sources
    GROUP BY ALL
), sightings AS (
    -- A poll shows one moment. Any other record of a wait is dated by the wait's beginning,
    -- and holds to the end of its log, which would otherwise show the start.
    SELECT e.*, CASE WHEN record_kind IN ('snapshot', 'job_ad') THEN event_time ELSE greatest(event_time, log_end) END AS seen_until
    FROM (
        SELECT cluster, scheduler, job_id, job_number, record_kind, event_time, submit_time, eligible_time,
            queue, request_cpus, request_gpus, unnest(list_prepend(source_id, coalesce(source_copies, []))) AS source_id
        FROM events
        WHERE state IN ('pending', 'held')) e
    LEFT JOIN log_ends USING (cluster, source_id)
), still_waiting AS (
    SELECT j.job_key, max(s.seen_until) AS seen_until
    FROM unstarted j JOIN sightings s USING (cluster, scheduler, job_id)
    WHERE j.state IN ('pending', 'held') AND s.event_time BETWEEN j.first_event_time AND j.last_event_time
    GROUP BY ALL
), ranges AS (
    -- The tasks that wait in a range are not in jobs. A range only shrinks, so its last record counts.
    SELECT *, array_tasks(job_id) AS tasks
    FROM (
        FROM sightings
        WHERE scheduler = 'slurm' AND contains(job_id, '[') AND submit_time IS NOT NULL
        QUALIFY 1 = row_number() OVER (PARTITION BY cluster, job_number ORDER BY seen_until DESC, event_time DESC, job_id DESC))
), tasks_left AS (
    SELECT cluster, job_number, unnest(tasks) AS task
    FROM ranges
    EXCEPT
    SELECT cluster, job_number, unnest(array_tasks(j.job_id))
    FROM jobs j JOIN ranges r USING (cluster, scheduler, job_number)
    WHERE j.last_event_time >= r.submit_time - zone_slack()
)
SELECT cluster, queue, coalesce(eligible_time, submit_time) AS since, start_time AS until, 1 AS jobs,
    coalesce(request_cpus, alloc_cpus) AS cpus_each, coalesce(request_gpus, alloc_gpus) AS gpus_each
FROM jobs
WHERE start_time IS NOT NULL
UNION ALL
SELECT cluster, queue, coalesce(eligible_time, submit_time), coalesce(end_time, greatest(last_event_time, seen_until)),
    greatest(len(array_tasks(job_id)), 1), coalesce(request_cpus, alloc_cpus), coalesce(request_gpus, alloc_gpus)
FROM unstarted LEFT JOIN still_waiting USING (job_key)
UNION ALL
SELECT cluster, queue, coalesce(eligible_time, submit_time), seen_until, jobs, request_cpus, request_gpus
FROM ranges JOIN (SELECT cluster, job_number, count(*) AS jobs FROM tasks_left GROUP BY ALL) USING (cluster, job_number);

CREATE OR REPLACE VIEW timeline AS
WITH spans AS (
    -- As in usage_detail, a run of no length gets one microsecond.
    SELECT cluster, queue, true AS is_running, epoch_us(start_time) AS from_us, greatest(epoch_us(counted_until), from_us + 1) AS to_us,
        1e6 * wall_seconds / (to_us - from_us) AS jobs,
        1e6 * core_seconds / (to_us - from_us) AS cpus,
        1e6 * gpu_seconds / (to_us - from_us) AS gpus
    FROM counted_attempts()
    UNION ALL
    SELECT cluster, queue, false, epoch_us(since), epoch_us(until), jobs, cpus_each::DOUBLE * jobs, gpus_each::DOUBLE * jobs
    FROM first_waits()
    WHERE since < until
), pieces AS (
    -- A span is a part of its first hour, some whole hours, and a part of its last. Equal pieces
    -- are added up before they are spread over their hours, so a long wait costs no more than a short one.
    SELECT cluster, queue, is_running, jobs, cpus, gpus,
        hour_number(from_us) AS first_hour,
        hour_number(to_us - 1) AS last_hour,
        CASE piece WHEN 'first' THEN first_hour WHEN 'whole' THEN first_hour + 1 ELSE greatest(last_hour, first_hour + 1) END AS from_hour,
        CASE piece WHEN 'first' THEN first_hour WHEN 'whole' THEN last_hour - 1 ELSE last_hour END AS to_hour,
        (least(to_us, hour_start_us(from_hour + 1)) - greatest(from_us, hour_start_us(from_hour))) / hour_us() AS share
    FROM spans, (VALUES ('first'), ('whole'), ('last')) AS kinds (piece)
    WHERE from_hour <= to_hour
), spread AS (
    SELECT cluster, queue, is_running, unnest(generate_series(from_hour, to_hour)) AS number,
        sum(jobs * share) AS jobs, sum(cpus * share) AS cpus, sum(gpus * share) AS gpus
    FROM pieces
    GROUP BY cluster, queue, is_running, from_hour, to_hour
), means AS (
    SELECT number, cluster, queue, is_running, {jobs: sum(jobs), cpus: sum(cpus), gpus: sum(gpus)} AS mean
    FROM spread
    GROUP BY number, cluster, queue, is_running
), sides AS (
    -- With no job the figures are 0. With jobs of unknown size they stay NULL.
    SELECT number, cluster, queue,
        coalesce(any_value(mean) FILTER (is_running), {jobs: 0, cpus: 0, gpus: 0}) AS running,
        coalesce(any_value(mean) FILTER (NOT is_running), {jobs: 0, cpus: 0, gpus: 0}) AS waiting
    FROM means
    GROUP BY number, cluster, queue
)
SELECT hour_start(number) AS hour, cluster, queue,
    running.jobs AS running_jobs, running.cpus AS running_cpus, running.gpus AS running_gpus,
    waiting.jobs AS waiting_jobs, waiting.cpus AS waiting_cpus, waiting.gpus AS waiting_gpus
FROM sides;
COMMENT ON VIEW timeline IS 'What ran and what waited, as means over each hour in which a queue had a job.
Running: an attempt''s wall_seconds, core_seconds and gpu_seconds are spread evenly from its start to its end, whenever it was suspended or resized. One without an end counts to its job''s last event, or to its start plus wall_seconds and suspended_seconds if that is earlier. An hour holds its share of them over 3600. So the view adds up to the hours of attempts, and lacks what jobs used in attempts that no log shows.
Waiting: a job waits from eligible_time, else submit_time, to start_time, whether held or not, and not again after a requeue. It counts in its own queue, with request_cpus and request_gpus, else those allocated. With no start_time it waits only if its wall_seconds is 0: to end_time, else to its last event or, if pending or held, to its last sighting.
A sighting is an event in the state pending or held. That of a poll or job ad holds to its event_time; any other holds to the latest last_event_time or covers_to of the sources that have it.
A range of Slurm array tasks counts as its tasks. Those in an array''s last sighted range that have no row in jobs wait until that sighting, as it describes them.';
COMMENT ON COLUMN timeline.hour IS 'The start of 60 minutes. Hours are counted from midnight on 1 January 2025 in lake_timezone(), and local_hour() gives that of any moment.';
COMMENT ON COLUMN timeline.cluster IS 'The cluster of the jobs.';
COMMENT ON COLUMN timeline.queue IS 'The queue of the attempt, or of the waiting job. A Slurm job that may still go to several has their list, such as batch,gpu.';
COMMENT ON COLUMN timeline.running_jobs IS 'The mean number of running attempts, which is also their wall hours. NULL if none of them has a known run time.';
COMMENT ON COLUMN timeline.running_cpus IS 'The mean number of allocated CPUs, which is also the core hours. 0 if nothing ran; NULL if nothing that ran states its CPUs.';
COMMENT ON COLUMN timeline.running_gpus IS 'The mean number of allocated GPUs, which is also the GPU hours. 0 if nothing ran; NULL if nothing that ran states its GPUs.';
COMMENT ON COLUMN timeline.waiting_jobs IS 'The mean number of jobs that waited for their first start.';
COMMENT ON COLUMN timeline.waiting_cpus IS 'The mean number of CPUs that they waited for. 0 if nothing waited; NULL if nothing that waited states its CPUs.';
COMMENT ON COLUMN timeline.waiting_gpus IS 'The mean number of GPUs that they waited for. 0 if nothing waited; NULL if nothing that waited states its GPUs.';
