-- What the cells' half decades of final weight show of its two tails:
--   lowest_weight   about the smallest weight, against the mean one: that of the lowest half decade
--   clipped_weight  the mean weight that the user's own `clip` took away
--   capping_move    how far WIS would move if no episode had more than 2% of all weight
select
    segment,
    candidate,
    min(coalesce(all_share, 0) * episodes / steps) as lowest_weight,
    sum(clipped_share) * exp(greatest(least(max(log_mean_weight), 50), -50)) as clipped_weight,
    abs(sum(capped_return) / sum(capped_share) - sum(shared_return)) as capping_move
from (
    select
        segment, candidate, episodes, log_mean_weight,
        sum(steps) as steps,
        sum(share) as all_share,
        sum(share * (unclipped - 1)) as clipped_share,
        sum(share * episode_return) as shared_return,
        sum(capped) as capped_share,
        sum(capped * episode_return) as capped_return
    from (
        select *, case when share > 0.02 * steps then 0.02 * steps else share end as capped
        from (
            select
                *,
                case when log_weight is not null
                    then exp(greatest(log_weight - log_total, -300))
                end as share
            from ope_final_cells
            join ope_overlap using (segment, candidate)
        ) as shared
    ) as final_weights
    group by segment, candidate, episodes, log_mean_weight, log_scale
) as half_decades
group by segment, candidate
