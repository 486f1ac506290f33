-- Each bucket's share of all weight as a period closes: that of its running episodes, and that
-- of those which have ended.
select
    segment,
    candidate,
    period,
    bucket,
    exp(greatest(log_weight - log_total, -300)) as share
from (
    select segment, candidate, bucket, t, log_weight
    from ope_cells
    where ends = 0 and log_weight is not null

    union all

    select
        segment, candidate, bucket, t,
        log_level + ln(sum(weight) over (
            partition by segment, candidate, bucket, log_level
            order by t rows between unbounded preceding and current row
        )) as log_weight
    from (
        select segment, candidate, bucket, log_level, min(period) as first_period
        from ope_endings
        group by segment, candidate, bucket, log_level
    ) as levels
    join (select segment, t, period from ope_timeline where closes_period = 1) as closings
        using (segment)
    left join ope_endings using (segment, candidate, bucket, log_level, period)
    where period >= first_period
) as running_or_ended
join ope_step_totals using (segment, candidate, t)
where closes_period = 1
