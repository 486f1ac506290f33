-- A state is critical when its gap is strictly above the median over its policy's states.
-- Rounding error is no excess: 0.2 - 0.1 is the same gap as 0.3 - 0.2.
select
    policy,
    $state,
    best_action,
    gap,
    median_gap,
    case when gap - median_gap > 1e-11 * typical_size then 1 else 0 end as critical
from ope_gaps
left join (
    select policy, median(gap) as median_gap, median(abs(best_q) + gap) as typical_size
    from ope_own_gaps
    where gap is not null
    group by policy
) as medians using (policy)
