-- How many episodes began on one day and ended on another.
select cast(e.began as date) as first_day, cast(e.ended as date) as last_day, count(*) as episodes
from ope_episode_spans as e
group by cast(e.began as date), cast(e.ended as date)
