-- What bounds a product of ratios, the rewards' range, the job's size and the memory at hand.
select
    (select coalesce(max(fall), 0) from ope_packed_chances) as fall,
    coalesce(min(if(forced = 0, propensity, null)), 1) as least_propensity,
    coalesce(max(if(forced = 0, propensity, null)), 1) as greatest_propensity,
    min(reward) as lowest,
    max(reward) - min(reward) as span,
    count(*) as steps,
    (from ope_memory) as memory
from ope_log
