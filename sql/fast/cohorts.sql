select distinct cohort, segment, bucket
from ope_routes
