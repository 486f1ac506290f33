select
    (select count(*) from ope_log) as steps,
    (select count(*) from ope_candidates) as candidates
