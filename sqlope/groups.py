"""Split episodes at a median, and compare the halves as a row of a result table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sqlope.checks.rules import Check
from sqlope.log import Log
from sqlope.sources import Source, describe
from sqlope.statistics.multiple import holm
from sqlope.statistics.ttests import Group, TTest, cohens_d, sample_size, t_test

SPLIT_COLUMNS: dict[str, Any] = {"median": pl.Float64, "undecided": pl.Int64}
TOO_LARGE = Check(
    "study_too_large",
    "ope_study_size",
    "policies * episodes > 50000000",
    "Policies times episodes pass 50 million, the limit for one study. Judge the policies in"
    " groups, with a SELECT.",
)


def by_policy(episodes: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Each policy's rows, by episode; policies come in the order of their names."""
    parts = episodes.partition_by("policy", as_dict=True)
    return {policy: parts[policy,].sort("episode") for (policy,) in sorted(parts)}


@dataclass(frozen=True)
class MedianSplit:
    """Episodes strictly above the median, and the rest. One with no score is in neither."""

    names: tuple[str, str]
    median: float | None
    tested: np.ndarray
    members: tuple[np.ndarray, np.ndarray]  # The rows of the upper group, and of the lower.

    @classmethod
    def of(cls, scores: pl.Series, names: tuple[str, str]) -> "MedianSplit":
        values = scores.cast(pl.Float64).to_numpy()
        median = float(np.nanmedian(values)) if scores.count() else None
        upper, lower = values > (median or 0), values <= (median or 0)
        return cls(names, median, upper | lower, (np.flatnonzero(upper), np.flatnonzero(lower)))

    @property
    def labels(self) -> pl.Series:
        places = np.full(self.tested.size, 2)
        places[self.members[0]], places[self.members[1]] = 0, 1
        return pl.Series([*self.names, None]).gather(places)

    def compare(self, values: np.ndarray, welch: bool, log_unit: float = 0) -> dict[str, Any]:
        """Test upper minus lower, for values that count in units of exp(log_unit)."""
        if self.median is None:
            return self.withheld("too_few_episodes")
        upper, lower = groups = [Group.of(values[rows]) for rows in self.members]
        d = cohens_d(upper, lower)
        row = self.withheld("") | vars(t_test(upper, lower, welch))
        for name, group in zip(self.names, groups, strict=True):
            row[f"mean_{name}"] = _unscaled(group.mean, log_unit)
            row[f"sd_{name}"] = _unscaled(group.sd, log_unit)
        return row | {"d": d, "n_for_power": sample_size(d)}

    def withheld(self, reason: str) -> dict[str, Any]:
        """A row with the groups' sizes and no test."""
        sizes = {
            f"n_{name}": rows.size for name, rows in zip(self.names, self.members, strict=True)
        }
        split = {"median": self.median, "undecided": self.tested.size - sum(sizes.values())}
        return sizes | split | vars(TTest(reason=reason))


def _unscaled(value: float | None, log_unit: float) -> float | None:
    """None where the true size is beyond a double's range."""
    if not value or not log_unit:
        return value
    size = np.log(abs(value)) + log_unit
    return float(np.copysign(np.exp(size), value)) if abs(size) < 708 else None


def comparisons(
    rows: Iterable[Mapping[str, Any]],
    keys: Iterable[str],
    names: tuple[str, str],
    family: Iterable[str] = (),
    **more: Any,
) -> pl.DataFrame:
    """Rows of `compare` as a table. Holm's adjustment runs over rows that agree in `family`."""
    schema: dict[str, Any] = dict.fromkeys(keys, pl.String)
    for name in names:
        schema |= {f"n_{name}": pl.Int64, f"mean_{name}": pl.Float64, f"sd_{name}": pl.Float64}
    schema |= dict.fromkeys(("d", "t", "df", "p", "p_holm"), pl.Float64)
    schema |= {"n_for_power": pl.Int64, **more, "reason": pl.String}
    adjusted = pl.col("p").map_batches(lambda p: pl.Series(holm(p), dtype=pl.Float64), pl.Float64)
    table = pl.DataFrame(list(rows), schema)
    return table.with_columns(p_holm=adjusted.over(family) if family else adjusted)


def study_settings(log: Log, policies: Source, outcome: str, welch: bool) -> dict[str, Any]:
    """What a result records of how its groups were made and compared."""
    return {
        "log": describe(log.source),
        "split": log.split,
        "unit": log.unit,
        "policies": describe(policies),
        "outcome": outcome,
        "test": "Welch" if welch else "Student",
    }
