-- The mean ratio over all steps. Each ratio has mean 1 whatever came before it, so the steps
-- are uncorrelated. It is off when it lies over 4 standard errors, and over 1%, from 1.
select
    *,
    case when abs(mean_ratio - 1) > ratio_tolerance then 1 else 0 end as is_off
from (
    select
        segment,
        candidate,
        mean_ratio,
        sqrt(variance / steps) as standard_error,
        case when steps >= 30 then greatest(4 * sqrt(variance / steps), 0.01) end
            as ratio_tolerance
    from (
        select
            segment,
            candidate,
            sum(steps) as steps,
            sum(steps * mean_ratio) / sum(steps) as mean_ratio,
            greatest(
                sum(steps * mean_squared_ratio) / sum(steps)
                    - power(sum(steps * mean_ratio) / sum(steps), 2),
                0
            ) as variance
        from ope_step_ratios
        group by segment, candidate
    ) as means
) as measured
