-- ratio = target probability / propensity, of the logged action. It is held as a logarithm, so
-- that long products stay in range, and null stands for a ratio of 0. A forced step has ratio 1.
select
    candidate, segment, bucket, unit, episode, step, forced, $state, action, reward,
    case
        when forced = 1 or follows_logging = 1 then 0
        else log_probability - ln(greatest(propensity, 1e-300))
    end as log_ratio
from ope_steps
cross join (select candidate from ope_candidates) as candidates
left join ope_targets using (candidate, $state, action)
