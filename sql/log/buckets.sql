-- Intervals leave out one bucket of units at a time. There are 128 buckets; in a segment with
-- no more units than that, each unit is its own. MD5 is the same on every engine and version.
select
    *,
    cast('0x' || substr(md5(cast(unit as varchar)), 1, 7) as bigint) % case
        when segment in (
            select segment from ope_units group by segment having count(distinct unit) > 128
        ) then 128
        else 268435456
    end as bucket
from ope_units
