-- At each t: ln (sum over all episodes of w(i,t)), and ESS = (sum of w)^2 / (sum of w^2).
select
    segment,
    candidate,
    t,
    period,
    closes_period,
    log_top + ln(sum(w)) as log_total,
    sum(w) * sum(w) / sum(w * w * concentration) as ess
from (
    select *, exp(greatest(log_weight - log_top, -300)) as w
    from (
        select
            segment, candidate, t,
            log_level + ln(weight) as log_weight,
            squared_weight / (weight * weight) as concentration,
            max(log_level + ln(weight)) over (partition by segment, candidate, t) as log_top
        from (
            select segment, candidate, t, log_level, weight, squared_weight
            from ope_step_sums
            where ends = 0 and weight > 0
            union all
            select * from ope_carried
        ) as running_or_ended
    ) as topped
) as sized
join ope_timeline using (segment, t)
group by segment, candidate, t, period, closes_period, log_top
