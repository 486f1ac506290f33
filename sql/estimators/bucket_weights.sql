-- Each bucket's episodes, and its share of the final weights w(i,L).
select
    segment,
    candidate,
    bucket,
    episodes,
    sum(episodes) over everyone as all_episodes,
    weight / nullif(sum(weight) over everyone, 0) as share,
    squared_weight / nullif(power(sum(weight) over everyone, 2), 0) as squared_shares,
    log_top,
    log_top + ln(nullif(sum(weight) over everyone, 0)) as log_total
from (
    select
        segment,
        candidate,
        bucket,
        log_top,
        sum(steps) as episodes,
        coalesce(sum(w), 0) as weight,
        coalesce(sum(w * w * concentration), 0) as squared_weight
    from (
        select
            *,
            case when log_weight is not null then exp(greatest(log_weight - log_top, -300)) end as w
        from (
            select *, max(log_top_weight) over (partition by segment, candidate) as log_top
            from ope_final_cells
        ) as topped
    ) as sized
    group by segment, candidate, bucket, log_top
) as by_bucket
window everyone as (partition by segment, candidate)
