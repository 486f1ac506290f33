-- How often a candidate would have taken an action that the log cannot speak for: one never
-- logged in its state, and so unlikely there that its ratio would be over 20, and over a twentieth
-- of the log's steps. An action that is missing by mere chance does no harm.
select segment, candidate, sum(visits * probability) as unlogged_steps
from (
    select
        segment, candidate, visits, bar,
        sum(exp(greatest(log_probability, -300))) as probability
    from (
        select
            segment,
            $state,
            sum(steps) as visits,
            (1 - sum(least_propensity))
                * greatest(sum(sum(steps)) over (partition by segment) / 20, 20) as bar
        from ope_choices
        group by segment, $state
    ) as states
    join ope_probabilities using ($state)
    left join (select segment, $state, action, steps from ope_choices) as logged
        using (segment, $state, action)
    where bar < 2 and steps is null
    group by segment, candidate, $state, visits, bar
) as by_state
where probability > greatest(bar, 1e-7)
group by segment, candidate
