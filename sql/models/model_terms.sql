-- The model's estimators, as in ope_terms_by_estimator. With w(i,0) = 1:
--   DM  = sum of V(first state) / n
--   DR  = sum of gamma^(t-1) [w(i,t) (r - Q) + w(i,t-1) V] / n
--   WDR = the same, with each weight over its sum at that t in place of n
select
    segment,
    candidate,
    'original' as rewards,
    estimator,
    case when estimator = 'wdr' and t > 0 then period else 0 end as period,
    bucket,
    amount as value,
    log_discount + log_weight
        - case when estimator = 'wdr' and t > 0 then log_total else ln(episodes) end as log_size
from (
    select
        segment, candidate, bucket, amount, log_weight,
        cells.t - is_prior as t,
        (cells.t - 1) * ln(greatest($gamma, 1e-300)) as log_discount
    from ope_model_cells as cells
) as by_weight
join (select segment, candidate, episodes from ope_overlap) as sizes using (segment, candidate)
left join ope_step_totals using (segment, candidate, t)
cross join (values ('dm'), ('dr'), ('wdr')) as estimators (estimator)
where estimator <> 'dm' or t = 0
