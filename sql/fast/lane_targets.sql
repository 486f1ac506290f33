-- Each choice's probability in every lane; null where the lane follows the log. One dense number,
-- the slot, finds a batch and a choice. The logarithm of 0 is -1e200, which a 0 can multiply.
select
    first_slot + choice as slot,
    if(choice = 0 or follows_$lane, null, coalesce(listed_$lane, -1e200)) as log_chance_$lane,
    exp(log_chance_$lane) as chance_$lane,
from (select distinct batch, first_slot from ope_lanes)
cross join (from ope_lane_choices union all by name select 0 as choice)
left join (
    select
        batch,
        $state,
        action,
        max(if(lane = $lane, log_probability, null)) as listed_$lane,
        $follow_unlisted and bool_or(lane = $lane and follows_logging = 1) as follows_$lane,
    from ope_targets
    join ope_lanes using (candidate)
    group by batch, $state, action
) using (batch, $state, action)
