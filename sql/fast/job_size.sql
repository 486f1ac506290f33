select (select count(*) from ope_log) * (select count(*) from ope_candidates) as weights
