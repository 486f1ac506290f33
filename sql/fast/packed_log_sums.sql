-- ope_packed_sums in logarithms, for ratios so far from 1 that a few would leave a double's range.
-- PDIS = exp(log_scale) pdis, where log_scale is that of the largest term so far with a reward.
select episode, piece, unnest(list_reduce(
    [{choice: s.choice, log_propensity: ln(s.propensity), reward: s.reward} for s in steps],
    lambda so_far, next: {
        log_discount: so_far.log_discount + $log_gamma,
        held: next.reward,
        held_above: next.reward - $lowest,
        gate: if(next.reward = 0, cast('-inf' as double), so_far.log_discount),
        gate_above: if(next.reward = $lowest, cast('-inf' as double), so_far.log_discount),
        returned: so_far.returned + exp(so_far.gate) * so_far.held,
        returned_above: so_far.returned_above + exp(so_far.gate_above) * so_far.held_above,
        log_weight_$lane: so_far.log_weight_$lane + coalesce(log_chances_$lane[next.choice] - next.log_propensity, 0),
        log_scale_$lane: greatest(so_far.log_scale_$lane, so_far.log_weight_$lane + so_far.gate),
        log_scale_above_$lane: greatest(so_far.log_scale_above_$lane, so_far.log_weight_$lane + so_far.gate_above),
        pdis_$lane: so_far.pdis_$lane * exp(least(so_far.log_scale_$lane - (so_far.log_weight_$lane + so_far.gate), 0)) + so_far.held * exp(least(so_far.log_weight_$lane + so_far.gate - so_far.log_scale_$lane, 0)),
        pdis_above_$lane: so_far.pdis_above_$lane * exp(least(so_far.log_scale_above_$lane - (so_far.log_weight_$lane + so_far.gate_above), 0)) + so_far.held_above * exp(least(so_far.log_weight_$lane + so_far.gate_above - so_far.log_scale_above_$lane, 0)),
    },
    {
        log_discount: 0e0, held: 0e0, held_above: 0e0,
        gate: cast('-inf' as double), gate_above: cast('-inf' as double),
        returned: 0e0, returned_above: 0e0,
        log_weight_$lane: 0e0, log_scale_$lane: -1e300, log_scale_above_$lane: -1e300, pdis_$lane: 0e0, pdis_above_$lane: 0e0,
    }
))
from ope_packed_episodes
cross join (
    select
        any_value(log_chances) filter (candidate = $before + $lane) as log_chances_$lane,
    from ope_packed_chances
)
