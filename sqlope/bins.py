"""Turn a numeric state column into bins.

A bin is named by its bounds, as `(2.5, 7]`. A policy so carries its own cuts, and any log that
it is later joined to is cut in the same places.
"""

import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import pairwise

import polars as pl

from sqlope.errors import UsageError, suggestion
from sqlope.log import OpenLog
from sqlope.query import Sql, literal
from sqlope.sources.columns import Columns

MAX_BINS = 1000
_BOUND = r"(-?inf|-?\d+(?:\.\d+)?(?:e[+-]\d+)?)"
_LABEL = re.compile(rf"\({_BOUND}, {_BOUND}\]")

Bins = Mapping[str, int | Sequence[float]]


def make_bins(work: OpenLog, bins: Bins) -> dict[str, list[float]]:
    """Bin state columns of `ope_log`, each by a number of bins or by cuts. Returns the cuts."""
    made = {}
    for name, rule in bins.items():
        key = _key(work, name)
        count = len(rule) + 1 if isinstance(rule, Sized) else int(rule)
        if not 2 <= count <= MAX_BINS:
            raise UsageError(f"--bin {name}: ask for 2 to {MAX_BINS:,} bins.")
        cuts = map(float, rule) if isinstance(rule, Iterable) else _even_cuts(work, key, count)
        made[name] = sorted(set(cuts))
        if not all(map(math.isfinite, made[name])):
            raise UsageError(f"--bin {name}: each cut must be a finite number.")
    apply_cuts(work, made)
    return made


def apply_cuts(work: OpenLog, cuts: Mapping[str, Iterable[float]]) -> None:
    for name, places in cuts.items():
        _cut(work, _key(work, name), places)


def _key(work: OpenLog, name: str) -> str:
    for key, column in work.log.states.items():
        if column.casefold() == name.casefold():
            return key
    hint = suggestion(name, work.log.states.values())
    raise UsageError(f"--bin names {name!r}, which is no --state column.{hint}")


def adopt_bins(work: OpenLog, source_stage: str, found: Columns) -> None:
    """Where a policy's state column names bins and the log's holds numbers, bin the log's alike.

    Call it before the log's states are read. A binned column of `ope_log` is text.
    """
    for key, name in work.log.states.items():
        if found.find(name) is None or found.dtype(name) != pl.String:
            continue
        labels = _some_values(work, source_stage, found, name, MAX_BINS)
        bounds = [_LABEL.fullmatch(label) for label in labels]
        if not bounds or not all(bounds):
            continue
        if work.columns.dtype(name) == pl.String:
            logged = _some_values(work, "ope_log_source", work.columns, name, 1)
            if all(map(_LABEL.fullmatch, logged)):
                continue
        cuts = {float(bound) for match in bounds if match for bound in match.groups()}
        _cut(work, key, sorted(filter(math.isfinite, cuts)))


def _some_values(work: OpenLog, stage: str, found: Columns, name: str, limit: int) -> list[str]:
    column = found.key(name)
    select = f"select distinct {column} as label from {stage} where {column} is not null"
    work.query.define("ope_labels", f"{select} limit {limit}", [stage])
    return work.fetch("ope_labels")["label"].to_list()


def _finite(work: OpenLog, key: str) -> Sql:
    number = work.columns.number(work.log.states[key])
    return Sql(f"case when abs({number}) <= {literal(sys.float_info.max)} then {number} end")


def _cut(work: OpenLog, key: str, cuts: Iterable[float]) -> None:
    number = _finite(work, key)
    branches = "".join(
        f"\n        when {number} {f'<= {literal(high)}' if high < math.inf else 'is not null'}"
        f" then '({_written(low)}, {_written(high)}]'"
        for low, high in pairwise([-math.inf, *cuts, math.inf])
    )
    work.use(**{key: f"case{branches}\n    end"})


def _written(bound: float) -> str:
    return repr(bound + 0.0).removesuffix(".0")


def _even_cuts(work: OpenLog, key: str, count: int) -> list[float]:
    work.use(**{key: _finite(work, key)})
    work.query.bind(feature=Sql(key), bins=count)
    ranges = work.fetch("ope_bin_ranges").drop_nulls().sort("bin")
    return list(map(_roundest, ranges["highest"][:-1], ranges["lowest"][1:]))


def _roundest(low: float, high: float) -> float:
    """A short number that is at least `low` and below `high`."""
    nearby = (float(f"{x:.{digits}g}") for digits in range(1, 17) for x in (low, (low + high) / 2))
    return next((cut for cut in nearby if low <= cut < high), low)
