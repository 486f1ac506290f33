-- Each estimate is a sum over cells of value * exp(log_size). With n episodes:
--   IS    = sum of w(i,L) G(i) / n
--   WIS   = sum of w(i,L) G(i) / sum of w(i,L)
--   PDIS  = sum of gamma^(t-1) w(i,t) r(i,t) / n
--   WPDIS = sum of gamma^(t-1) w(i,t) r(i,t) / (sum over i of w(i,t))
-- For the logging policy they all are its mean return, so it gets WIS alone. A return is the sum
-- of gamma^(t-1) r, so a scale's lowest reward comes off it once for each discounted step.
select
    segment, candidate, rewards, estimator, 0 as period, bucket,
    (episode_return - lowest * case
        when $gamma = 1 then t
        else (1 - exp(greatest(t * ln(greatest($gamma, 1e-300)), -600))) / nullif(1 - $gamma, 0)
    end) / span as value,
    log_weight - case when estimator = 'is' then ln(episodes) else log_total end as log_size
from ope_final_cells
join ope_overlap using (segment, candidate)
cross join ope_reward_scales
cross join (values ('is'), ('wis')) as estimators (estimator)
where log_weight is not null and (candidate > 0 or estimator = 'wis')

union all

select
    segment, candidate, rewards, estimator, period, bucket,
    (reward - lowest) / span as value,
    (t - 1) * ln(greatest($gamma, 1e-300)) + log_weight - log_divisor as log_size
from ope_cells
join (
    select
        segment, candidate, t, estimator,
        case when estimator = 'pdis' then 0 else period end as period,
        case when estimator = 'pdis' then ln(episodes) else log_total end as log_divisor
    from ope_step_totals
    join (select segment, candidate, episodes from ope_overlap) as sizes using (segment, candidate)
    cross join (values ('pdis'), ('wpdis')) as estimators (estimator)
) as divisors using (segment, candidate, t)
cross join ope_reward_scales
where log_weight is not null

union all

select * from ope_model_terms
