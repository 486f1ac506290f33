-- The steps of some episodes, with their routes and choices. A forced step has no propensity, and
-- so a ratio of 1.
select
    * exclude (choice, propensity),
    if(forced = 1 or choice is null, 0, choice) as choice,
    if(forced = 1, null, nullif(abs(propensity), 0)) as propensity
from (from ope_log where $in_part)
join (
    select episode, serial, cohort, length, first_step, bucket % 2 as fold
    from ope_routes
    where $on_route and $in_part
) using (episode)
left join ope_lane_choices using ($state, action)
