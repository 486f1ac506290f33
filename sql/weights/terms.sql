-- Each step as a cell of its own; ope_cells gives the columns' meanings.
select
    segment,
    candidate,
    bucket,
    t,
    case when t = length then 1 else 0 end as ends,
    1 as steps,
    log_weight,
    1 as concentration,
    reward,
    ratio,
    ratio * ratio as squared_ratio,
    episode_return,
    episode_return as return_sum,
    g * g as squared_return_sum,
    g * g * g as cubed_return_sum,
    case when t = length then log_weight end as log_top_weight,
    case when t = length then exp(least(log_product - log_weight, 300)) end as unclipped
from (
    select
        *,
        case when log_ratio is null then 0 else exp(greatest(least(log_ratio, 150), -150)) end
            as ratio,
        case when t = length then return_so_far end as episode_return,
        -- PostgreSQL fails where a power leaves the range of a double.
        case when t = length and abs(return_so_far) between 1e-90 and 1e90 then return_so_far
            when t = length then 0
        end as g
    from ope_weights
) as sized
