-- For each policy: how many moves had a list on offer, and how many rows may repeat a list's rank.
select
    lists.policy as policy,
    count(moves.step) as listed_moves,
    sum(lists.repeats) as doubtful_ranks
from (
    select policy, episode, step, count(*) - $distinct_ranks as repeats
    from ope_recommendations
    group by policy, episode, step
) as lists
left join ope_moves as moves on moves.episode = lists.episode and moves.step = lists.step
group by lists.policy
