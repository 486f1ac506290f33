-- One gap for each state that the policy tells apart: here, each that it lists.
select policy, gap, best_q from ope_gaps
