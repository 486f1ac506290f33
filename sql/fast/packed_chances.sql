-- ln of each candidate's probability of every logged choice; null where it follows the log.
-- `fall` is the most by which one step lowers the log of a product of them.
select
    candidate,
    list_prepend(0, list(log_chance order by choice)) as log_chances,
    if(max(follows_logging) = 1, cast('inf' as double), -min(log_probability)) as fall
from (
    select *, if(follows_logging = 1, null, coalesce(log_probability, cast('-inf' as double))) as log_chance
    from (select candidate from ope_candidates)
    left join ope_lane_choices on true
    left join ope_targets using (candidate, $state, action)
)
group by candidate
