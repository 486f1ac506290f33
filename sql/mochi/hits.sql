-- A hit: the item worked on was in the list on offer. An item listed twice has its best rank.
select
    offers.policy as policy,
    moves.episode as episode,
    moves.step as step,
    moves.previous as previous,
    moves.action as action,
    -- The CASE repeats the join. Without it DuckDB groups every list first, at thrice the cost.
    min(case when offers.item = moves.action then offers.rank end) as hit_rank,
    min(moves.logged_propensity) as logged_propensity
from ope_recommendations as offers
join ope_moves as moves
    on moves.episode = offers.episode and moves.step = offers.step and moves.action = offers.item
where offers.rank <= (select max(k) from ope_cuts)
group by offers.policy, moves.episode, moves.step, moves.previous, moves.action
