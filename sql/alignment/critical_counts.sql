-- An episode's critical decisions: their count, and their rate among all its decisions.
select
    policy,
    episode,
    coalesce(made, 0) as decisions,
    coalesce(agreed, 0) as critical_decisions,
    cast(agreed as double) / made as rate
from ope_episodes
cross join (select distinct policy from ope_policies) as named
left join ope_critical_agreements using (policy, episode)
