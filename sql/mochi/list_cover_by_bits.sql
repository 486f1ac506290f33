-- Stands in for list_cover in DuckDB, where steps are integers. A word holds 64 steps, one a bit,
-- so there are far fewer groups: rows that outnumber their bits repeat a rank.
select
    lists.policy as policy,
    sum(bit_count(lists.steps & coalesce(moves.steps, 0))) as listed_moves,
    sum(lists.repeats) as doubtful_ranks
from (
    select policy, episode, word, bit_or(steps) as steps, sum(entries - bit_count(steps)) as repeats
    from (
        select
            policy,
            episode,
            rank,
            step >> 6 as word,
            count(*) as entries,
            bit_or(cast(1 as ubigint) << cast(step & 63 as ubigint)) as steps
        from ope_recommendations
        group by policy, episode, rank, word
    ) as ranks
    group by policy, episode, word
) as lists
left join (
    select
        episode,
        step >> 6 as word,
        bit_or(cast(1 as ubigint) << cast(step & 63 as ubigint)) as steps
    from ope_moves
    group by episode, word
) as moves
    on moves.episode = lists.episode and moves.word = lists.word
group by lists.policy
