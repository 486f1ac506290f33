"""Policies that choose a student's next items, for MOCHI's replay and REM's simulation alike."""

from sqlope.recommenders.cohort import Cohort
from sqlope.recommenders.policies import BUILT_IN, Policy, PolicyOption, resolve

__all__ = ["BUILT_IN", "Cohort", "Policy", "PolicyOption", "resolve"]
