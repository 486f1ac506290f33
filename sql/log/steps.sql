-- Each step with its unit's bucket.
select *
from ope_log
join ope_buckets using (segment, unit)
