select count(*) as policies
from ope_policy_kinds
