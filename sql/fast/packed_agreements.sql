-- ope_agreements with the policies side by side, so that a step is joined once for a whole batch.
-- One sum holds two counts: decisions in its upper 32 bits, and those that agreed in the lower.
with numbered as (
    select policy, n // $lanes as batch, n % $lanes + 1 as lane
    from (select policy, row_number() over (order by policy) - 1 as n from ope_policy_kinds)
)

select policy, episode, tally >> 32 as made, tally & 4294967295 as agreed
from (
    select batch, episode, unnest([
        {lane: $lane, tally: cast(sum(tally_$lane) as bigint)},
    ], recursive := true)
    from ope_log
    join (
        select
            batch,
            $state,
            action,
            max(4294967296 + followed) filter (lane = $lane) as tally_$lane,
        from $choices
        join numbered using (policy)
        group by all
    ) using ($state, action)
    where forced = 0
    group by batch, episode
)
join numbered using (batch, lane)
where tally > 0
