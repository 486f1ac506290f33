-- Small numbers in place of ids, which join, sort and group faster: the cohort that stands for an
-- episode's segment and bucket, and its serial.
select
    episode,
    segment,
    bucket,
    length,
    first_step,
    cast(dense_rank() over by_cohort as integer) as cohort,
    row_number() over by_cohort as serial
from ope_episode_buckets
window by_cohort as (order by segment, bucket)
