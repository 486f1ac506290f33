"""`check`: every problem of a log and its policies at once."""

from collections.abc import Sequence

import polars as pl

from sqlope import checks, sources
from sqlope.checks.rules import OFF_RATIO, UNORDERED
from sqlope.errors import UsageError
from sqlope.evaluation.policies import add_policies, add_targets
from sqlope.evaluation.weights import add_weights
from sqlope.log import Log, open_log
from sqlope.options import as_list
from sqlope.result import Result
from sqlope.sources import Source


def check(
    log: Log | Source,
    *,
    target: str | Sequence[str] | None = None,
    policies: Source = None,
    transform: str | Sequence[str] | None = None,
    by: str | None = None,
    unlisted: str = "error",
) -> Result:
    """Find what is invalid or doubtful in a log and, if given, its policies.

    The options are those of `evaluate`. A column that has its default name and is absent is
    not checked, since each command needs only the columns that it uses.
    """
    if target and policies is not None:
        raise UsageError("Name the policies to check with either --target or --policies.")
    judged = bool(target) or policies is not None
    with open_log(log, wanted=[*as_list(target), *as_list(by)]) as work:
        for role in ("action", "reward", "propensity", "state"):
            if getattr(work.log, role) != role or work.columns.find(role):
                work.use(role)
        if by:
            work.segment_by(by)
        if target:
            add_targets(work, as_list(target))
        elif judged:
            add_policies(work, policies, transform, unlisted)
        findings = checks.inspect(work)
        if judged and "propensity" in work.roles and "error" not in findings["severity"]:
            add_weights(work)
            work.use(reward="0")
            work.query.swap(**UNORDERED)
            work.query.bind(row_fold=0)
            with work.locally("ope_candidates", "ope_step_sums") as local:
                findings = pl.concat([findings, checks.run(local, [OFF_RATIO], work)])
        settings = {
            "log": sources.describe(work.log.source),
            "columns checked": ", ".join(dict.fromkeys(work.names.values())),
        }
        return Result("check", {"findings": findings}, work.sql, settings)
