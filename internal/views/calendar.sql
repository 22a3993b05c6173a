CREATE OR REPLACE MACRO local_day(moment) AS timezone(lake_timezone(), moment)::DATE;
CREATE OR REPLACE MACRO local_month(moment) AS strftime(local_day(moment), '%Y-%m');

-- Some zones skip or repeat the hour before or after midnight. Coming at it
-- from both sides finds the first instant of the day in each case.
CREATE OR REPLACE MACRO local_midnight(day) AS least(
    timezone(lake_timezone(), day::DATE::TIMESTAMP),
    timezone(lake_timezone(), day::DATE::TIMESTAMP - INTERVAL 1 MICROSECOND) + INTERVAL 1 MICROSECOND);

-- Hours are numbered on one grid, so that each has 60 minutes whatever the clocks do. It is
-- laid through a local midnight, since hours in Kathmandu begin at a quarter past in UTC.
CREATE OR REPLACE MACRO hour_us() AS 3600000000;
CREATE OR REPLACE MACRO hour_grid_us() AS epoch_us(local_midnight(DATE '2025-01-01')) % hour_us();
CREATE OR REPLACE MACRO hour_number(moment_us) AS floor((moment_us - hour_grid_us()) / hour_us())::BIGINT;
CREATE OR REPLACE MACRO hour_start_us(number) AS number * hour_us() + hour_grid_us();
CREATE OR REPLACE MACRO hour_start(number) AS to_timestamp(hour_start_us(number) // 1000000);
CREATE OR REPLACE MACRO local_hour(moment) AS hour_start(hour_number(epoch_us(moment::TIMESTAMPTZ)));
