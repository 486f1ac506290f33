-- ope_episodes, with first_step set where an episode's steps count up by one. The proof needs no
-- sort: each step s marks s and s + 1, equal marks cancel, and an unbroken run leaves its ends.
select
    episode,
    $own_unit as unit,
    $own_segment as segment,
    count(*) as length,
    case
        when $seek_runs and bit_xor(xor(hash(whole), hash(whole + 1)))
            = xor(hash(min(whole)), hash(min(whole) + count(*)))
        then min(whole)
    end as first_step
from (
    select *, if(typeof(step) like '%INT%', try_cast(step as bigint), null) as whole from ope_log
)
group by all
