"""Run the checks: errors stop an analysis, and doubts stand beside its result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from sqlope.checks.rules import COUNTED, Check, checks_for, counting
from sqlope.errors import DataError, QueryError
from sqlope.log import OpenLog
from sqlope.query import Sql
from sqlope.workspace import Workspace

_EXAMPLES = 3
_FINDINGS = {
    "code": pl.String,
    "severity": pl.String,
    "count": pl.Int64,
    "message": pl.String,
    "examples": pl.String,
    "sql": pl.String,
}


def require_valid(work: OpenLog, more: Sequence[Check] = ()) -> pl.DataFrame:
    """Refuse invalid data, telling every error at once. Returns the doubts."""
    findings = inspect(work, more)
    errors = findings.filter(severity="error")
    if errors.height:
        told = (
            f"- {message}" + (f" For example: {examples}." if examples else "")
            for message, examples in errors.select("message", "examples").rows()
        )
        raise DataError(
            "The data cannot be used as it is.\n"
            + "\n".join(told)
            + "\n`sqlope check` gives SQL that finds the rows."
        )
    return findings


@contextmanager
def deferring(work: OpenLog, more: Sequence[Check], codes: Sequence[str]) -> Iterator[pl.DataFrame]:
    """As `require_valid`, for a block whose queries fail by themselves on the faults `codes`."""
    if not codes:
        yield require_valid(work, more)
        return
    findings = inspect(work, more, but=codes)
    if "error" in findings["severity"]:
        require_valid(work, more)  # So that every error is told at once.
    try:
        yield findings
    except QueryError:
        require_valid(work, more)
        raise


def inspect(work: OpenLog, more: Sequence[Check] = (), but: Sequence[str] = ()) -> pl.DataFrame:
    """Every finding on the columns in use and the policies."""
    checks = [c for c in (*checks_for(work.roles, work.names), *more) if c.code not in but]
    if work.engine.dialect == "duckdb" and not work.log.bandit:
        work.query.swap(**COUNTED)
        # Each further key slows the grouping, even one that is a copy or a constant.
        work.query.bind(
            own_unit=Sql("unit" if "unit" in work.roles else "episode"),
            own_segment=Sql("segment") if "segment" in work.roles else "",
        )
        work.keep("ope_episodes")
    if "action" in work.names and "propensity" in work.roles:
        work.keep("ope_choices")
    elif "policies" in work.roles and "propensity" not in work.selected:
        work.use(propensity="1")  # ope_choices finds the unlisted states, and reads one.
    findings = run(work, checks, work)
    if findings.filter(pl.col("code").is_in(["bad_propensity", "missing_action"])).height:
        return findings.filter(pl.col("code") != "action_frequency")
    return findings


def run(work: Workspace, checks: Sequence[Check], log: OpenLog) -> pl.DataFrame:
    """The findings of these checks, in the column names of `log`."""
    work.query.define("ope_check_counts", counting(checks), [check.stage for check in checks])
    counts = work.fetch("ope_check_counts")
    rows = [
        _finding(work, check, count, log)
        for n, check in enumerate(checks)
        if (count := counts[f"count_{n}"].item())
    ]
    return pl.DataFrame(rows, schema=_FINDINGS, orient="row")


def _finding(work: Workspace, check: Check, count: int, log: OpenLog) -> tuple[object, ...]:
    work.query.define("ope_offenders", check.offenders, [check.stage])
    some = f"select * from ope_offenders order by 1 limit {_EXAMPLES}"
    work.query.define("ope_examples", some, ["ope_offenders"])
    names = log.names | ({"episode": "row"} if log.log.bandit else {})
    hidden = {"step"} if log.log.bandit else set()
    rows = work.fetch("ope_examples").to_dicts() if check.shown else []
    examples = "; ".join(
        ", ".join(
            f"{names.get(key, key)} {_written(value)}"
            for key, value in row.items()
            if key not in hidden and (value is not None or key in names)
        )
        for row in rows
    )
    log.query.stages["ope_offenders"] = work.query.stages["ope_offenders"]
    message = check.message.replace("{count}", f"{count:,}")
    return check.code, check.severity, count, message, examples, log.statement("ope_offenders")


def _written(value: object) -> str:
    if value is None:
        return "(empty)"
    if isinstance(value, float):
        return f"{value:.6g}"
    return repr(value[:80]) if isinstance(value, str) else str(value)
