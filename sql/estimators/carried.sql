-- An episode that has ended keeps its last weight in every later step's denominator.
select
    segment,
    candidate,
    t,
    log_level,
    sum(weight) over so_far as weight,
    sum(squared_weight) over so_far as squared_weight
from (
    select segment, candidate, log_level, min(t) as first_ending
    from ope_step_sums
    where ends = 1 and weight > 0
    group by segment, candidate, log_level
) as levels
join ope_timeline using (segment)
left join (select * from ope_step_sums where ends = 1) as ended
    using (segment, candidate, log_level, t)
where t >= first_ending
window so_far as (
    partition by segment, candidate, log_level
    order by t rows between unbounded preceding and current row
)
