-- Each bucket's share of each estimator's denominator: of the episodes, of the final weights, or
-- of each period's weights. WDR's first term, the model's value, is a mean over episodes.
select segment, candidate, estimator, period, bucket, share
from (
    select
        segment, candidate, 'episodes' as divisor, 0 as period, bucket,
        episodes / all_episodes as share
    from ope_bucket_weights
    union all
    select segment, candidate, 'final weights' as divisor, 0 as period, bucket, share
    from ope_bucket_weights
    union all
    select segment, candidate, 'step weights' as divisor, period, bucket, share
    from ope_period_shares
    union all
    -- A candidate with no weight at all still gets its rows, to hold the reason.
    select segment, candidate, 'step weights' as divisor, 1 as period, bucket, 0 as share
    from ope_bucket_weights
    where log_total is null
) as shares
join (
    values
        ('is', 'episodes', false),
        ('wis', 'final weights', false),
        ('pdis', 'episodes', false),
        ('wpdis', 'step weights', false),
        ('dm', 'episodes', true),
        ('dr', 'episodes', true),
        ('wdr', 'episodes', true),
        ('wdr', 'step weights', true)
) as divisors (estimator, divisor, needs_model) using (divisor)
where ($modelled or not needs_model) and (candidate > 0 or estimator = 'wis')
