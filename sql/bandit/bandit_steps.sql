-- ope_steps where rows have no id to hash. Their intervals come from ope_row_shifts, so buckets
-- only have to make the tabular model's two folds.
select *, $row_fold as bucket
from ope_log
