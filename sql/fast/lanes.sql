-- DuckDB's fast path holds candidates side by side, in columns of one row: its lanes. Candidates
-- beyond the number of lanes go in further batches. In the files of this folder, a line that
-- names a lane stands once for each, and one marked `modelled` stands only with predictions.
select
    candidate,
    cast((candidate - 1) // $lanes as integer) as batch,
    (candidate - 1) % $lanes + 1 as lane,
    cast(batch * (select count(*) + 1 from ope_lane_choices) as integer) as first_slot
from ope_candidates
