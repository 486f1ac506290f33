"""The rule by which a policy is called better or worse."""

import math
from collections.abc import Sequence

from sqlope.checks.rules import Check
from sqlope.errors import UsageError
from sqlope.log import OpenLog
from sqlope.options import choice
from sqlope.query import Query, Sql

WEIGHTED = ("is", "wis", "pdis", "wpdis")
MODELLED = ("dr", "wdr")
NO_TEXT = Sql("cast(null as varchar)")
UNKNOWN_BASELINE = Check(
    "unknown_baseline",
    "ope_baseline_choices",
    "matches <> 1 or rivals = 0",
    "The baseline must name exactly one of the {count} candidate(s), and leave another to judge."
    " Write POLICY or, where it has several transforms, POLICY@TRANSFORM.",
    "policy, transform",
)


def deciding(estimator: str | None, modelled: bool) -> str:
    """The estimator that verdicts rest on."""
    if estimator is None:
        return "wdr" if modelled else "wpdis"
    if estimator == "dm":
        raise UsageError("DM is biased and has no interval, so it cannot decide. Choose dr or wdr.")
    if choice("--estimator", estimator, (*WEIGHTED, *MODELLED)) in MODELLED and not modelled:
        raise UsageError(f"--estimator {estimator} needs --predictions: a table, or tabular.")
    return estimator


def add_verdicts(
    work: OpenLog, *, estimator: str, margin: float, baseline: str | None, sequential: bool
) -> Sequence[Check]:
    """Set up the stages from `ope_points` on, once the candidates are defined."""
    query, named = work.query, baseline not in (None, "logging")
    by_row = work.log.bandit and not work.log.unit
    keep_original_rewards(query)
    query.bind(
        estimator=estimator,
        margin=size_of_lift(margin, "--margin"),
        baseline=baseline if named else NO_TEXT,
        sequential=sequential,
        by_row=by_row,
        test_frequencies="propensity" in work.roles and "action" in work.names,
    )
    query.swap(ope_guardrail_lifts="ope_no_guardrail_lifts")
    if "targets" in work.roles:
        query.swap(ope_unlogged="ope_nothing_unlogged")
    if by_row:
        query.swap(ope_shift_sums="ope_row_shift_sums")
    if by_row and named:
        query.swap(ope_row_lifts="ope_paired_row_lifts")
    return [UNKNOWN_BASELINE] if named else []


def keep_original_rewards(query: Query) -> None:
    """Verdicts and diagnostics need the original rewards, whichever scales are shown."""
    query.bind(show_original=Sql(query.values["original"]), original=True)


def size_of_lift(margin: float, name: str) -> float:
    if not (math.isfinite(margin) and margin >= 0):
        raise UsageError(f"{name} is {margin}; it is a size of lift, so 0 or more.")
    return float(margin)
