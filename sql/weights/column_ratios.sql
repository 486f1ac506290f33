-- ope_ratios where each candidate's probability is a column of the log.
select
    candidate, segment, bucket, unit, episode, step, forced, $state, action, reward,
    case
        when forced = 1 then 0
        when $target > 0 then ln($target) - ln(greatest(propensity, 1e-300))
    end as log_ratio
from ope_steps
cross join (select candidate from ope_candidates) as candidates
