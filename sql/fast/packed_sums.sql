-- One fold over each piece gives every lane's weight and PDIS, as if an episode began there.
-- A step's reward is held until the next turn, when its weight is known. `above` counts rewards
-- from the log's lowest, for the normalised scale. The arithmetic is plain, so scales are all 0.
-- Lanes multiply their chances alone, and share `growth`, the product of inverse propensities.
-- Both count in units of the greatest propensity, so as to stay near 1.
select
    episode,
    piece,
    sums.returned,
    sums.returned_above,
    coalesce(ln(nullif(sums.w_$lane * sums.growth, 0)), cast('-inf' as double)) as log_weight_$lane,
    sums.pdis_$lane, cast(0 as tinyint) as log_scale_$lane,
    sums.pdis_above_$lane, cast(0 as tinyint) as log_scale_above_$lane,
from (
    select episode, piece, list_reduce(
        steps,
        lambda so_far, next: {
            discount: so_far.discount * $gamma,
            growth: so_far.growth * ($unit / next.propensity),
            held: so_far.discount * so_far.growth * ($unit / next.propensity) * next.reward,
            held_above: so_far.discount * so_far.growth * ($unit / next.propensity) * (next.reward - $lowest),
            returned: so_far.returned + so_far.held / so_far.growth,
            returned_above: so_far.returned_above + so_far.held_above / so_far.growth,
            w_$lane: so_far.w_$lane * chances_$lane[next.choice],
            pdis_$lane: so_far.pdis_$lane + so_far.w_$lane * so_far.held,
            pdis_above_$lane: so_far.pdis_above_$lane + so_far.w_$lane * so_far.held_above,
        },
        {
            discount: 1e0, growth: 1e0, held: 0e0, held_above: 0e0, returned: 0e0, returned_above: 0e0,
            w_$lane: 1e0, pdis_$lane: 0e0, pdis_above_$lane: 0e0,
        }
    ) as sums
    from ope_packed_episodes
    cross join (
        select
            [exp(x) / $unit for x in any_value(log_chances) filter (candidate = $before + $lane)] as chances_$lane,
        from ope_packed_chances
    )
)
