"""The policies that an evaluation judged: their order, and what to call each."""

from typing import Any

import polars as pl

from sqlope.display import words
from sqlope.result import Result

KEYS = ["segment", "policy", "transform"]
LOGGING = "logging"
Row = dict[str, Any]


class Candidates:
    """A candidate is a policy under one transform, in one segment."""

    def __init__(self, result: Result) -> None:
        verdicts = result["verdicts"]
        sizes = result["estimates"].select(*KEYS, "ess").unique(KEYS)
        # Better ones lead, so that they are in sight wherever a list is cut. A lift with no
        # interval is mostly noise, so those go by how much of the log speaks for them.
        self.frame = verdicts.join(sizes, KEYS, "left", nulls_equal=True).sort(
            pl.col("verdict") != "better",
            pl.col("lower").is_null(),
            -pl.when(pl.col("lower").is_null()).then("ess").otherwise("lift"),
            *KEYS,
            nulls_last=True,
        )
        self.rows = self.frame.to_dicts()
        self.segmented = verdicts["segment"].is_not_null().any()
        self.policies = verdicts.n_unique(["policy", "transform"])
        self.segments = verdicts["segment"].n_unique()
        self.several_transforms = verdicts["transform"].drop_nulls().n_unique() > 1
        self.noun = "comparisons" if self.segmented else "policies"
        self.estimator: str = result.settings["estimator"]
        baseline = result.settings["baseline"]
        self.baseline = "the logging policy" if baseline == LOGGING else words.label(baseline, 80)

    def judged(self, verdict: str) -> list[Row]:
        return [row for row in self.rows if row["verdict"] == verdict]

    def policy(self, row: Row, with_transform: bool = True) -> str:
        """Each transform makes a different policy, so a verdict names it."""
        shown = with_transform and row["transform"]
        return f"{row['policy']} ({row['transform']})" if shown else row["policy"]

    def exact(self, row: Row) -> str:
        return self.policy(row) + self._segment(row, " in segment ")

    def short(self, row: Row) -> str:
        return self.policy(row, self.several_transforms) + self._segment(row, " · ")

    def _segment(self, row: Row, lead: str) -> str:
        return lead + words.plain(row["segment"]) if self.segmented else ""

    def ordered(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A table's rows by the candidates' `place`, then the baseline, which has none."""
        places = self.frame.select(KEYS).with_row_index("place")
        placed = frame.join(places, KEYS, "left", nulls_equal=True, maintain_order="left")
        return placed.sort("place", nulls_last=True, maintain_order=True)

    def keyed(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """These columns, in order, after the keys that tell candidates apart."""
        keys = ["policy", *["transform"] * self.several_transforms, *["segment"] * self.segmented]
        return self.ordered(frame).select(*keys, *columns)

    def named(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows in order, with a column `name` for a chart."""
        frame = self.ordered(frame)
        names = map(self.short, frame.select(KEYS).iter_rows(named=True))
        return frame.with_columns(name=pl.Series(list(names), dtype=pl.String))
