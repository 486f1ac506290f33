"""A practice log as arrays: the one place where step rows leave the database."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from sqlope.errors import DataError
from sqlope.log import OpenLog
from sqlope.sources import Source

LONGEST = 200_000  # Policies and student models take an episode's steps one by one.


@dataclass(frozen=True, eq=False)
class Curriculum:
    """Items in curriculum order. Everywhere else an item or a topic is its index here."""

    items: pl.Series
    topics: pl.Series
    topic_of: np.ndarray

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Self:
        """From the columns item, topic and position."""
        if frame.is_empty():
            raise DataError("The items table has no rows. List each item, its topic and position.")
        for name in ("item", "topic", "position"):
            if missing := frame[name].null_count():
                raise DataError(
                    f"The items table has no valid {name} in {missing:,} of its rows."
                    " Fill in each item as the log writes it, with its topic and position."
                )
        for name in ("item", "position"):
            if len(repeated := frame[name].filter(frame[name].is_duplicated())):
                raise DataError(
                    f"The items table repeats the {name} {_some(repeated)}."
                    " Give each item one row, and a position of its own."
                )
        frame = frame.sort("position")
        topics = frame["topic"].unique(maintain_order=True)
        return cls(frame["item"], topics, index_in(frame["topic"], topics).to_numpy())

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def place_in_topic(self) -> np.ndarray:
        """How many items of its topic come before each item."""
        frame = pl.DataFrame({"topic": self.topic_of})
        return frame.select(pl.int_range(pl.len()).over("topic")).to_series().to_numpy()


@dataclass(frozen=True, eq=False)
class Practice:
    """Each student's attempts in order, one student after another. A student is an episode."""

    curriculum: Curriculum
    episodes: pl.Series
    units: np.ndarray  # Episodes of one unit always share a fold.
    lengths: np.ndarray
    steps: pl.Series
    item: np.ndarray
    answers: np.ndarray | None

    @classmethod
    def from_frame(cls, log: pl.DataFrame, curriculum: Curriculum) -> Self:
        """From the columns episode, step and action, and correct and unit if they are there."""
        log = log.sort("episode", "step")
        item = index_in(log["action"], curriculum.items)
        if unknown := item.null_count():
            raise DataError(
                f"{unknown:,} of the log's steps are on items that the items table lacks:"
                f" {_some(log['action'].filter(item.is_null()))}. Add them to it, or filter the"
                " log with a SELECT."
            )
        runs = log["episode"].rle()
        lengths = runs.struct["len"].to_numpy().astype(np.int64)
        if lengths.max() > LONGEST:
            raise DataError(
                f"Episode {log['episode'].mode()[0]!r} has {lengths.max():,} steps, and a"
                f" student's may have {LONGEST:,}. Check that --episode names a student."
            )
        units = log["unit" if "unit" in log else "episode"].gather(lengths.cumsum() - lengths)
        return cls(
            curriculum,
            runs.struct["value"].alias("episode"),
            index_in(units, units.unique().sort()).to_numpy(),
            lengths,
            log["step"],
            item.to_numpy(),
            _answers(log) if "correct" in log else None,
        )

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def correct(self) -> np.ndarray:
        if self.answers is None:
            raise DataError(NO_ANSWERS)
        return self.answers

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def student(self) -> np.ndarray:
        """The student of each attempt."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def rows(self, students: np.ndarray) -> np.ndarray:
        """Where these students' attempts are."""
        lengths = self.lengths[students]
        moved = self.starts[students] - (lengths.cumsum() - lengths)
        return np.arange(lengths.sum()) + np.repeat(moved, lengths)

    def take(self, students: np.ndarray) -> Self:
        rows = self.rows(students)
        return replace(
            self,
            episodes=self.episodes.gather(students),
            units=self.units[students],
            lengths=self.lengths[students],
            steps=self.steps.gather(rows),
            item=self.item[rows],
            answers=None if self.answers is None else self.answers[rows],
        )

    def longest_first(self) -> np.ndarray:
        return np.argsort(-self.lengths, kind="stable")

    def in_step(self, students: np.ndarray) -> Iterator[np.ndarray]:
        """The rows of all first attempts, of all second attempts, and so on.

        `students` come longest first, so those still at work are always a prefix of them.
        """
        starts = self.starts[students]
        for step, count in enumerate(still_working(self.lengths[students])):
            yield starts[:count] + step

    def per_student(self, frame: pl.DataFrame, column: str) -> np.ndarray:
        """A column of a frame with one row an episode; NaN where it has no value."""
        if column not in frame:
            return np.full(len(self), np.nan)
        at = index_in(self.episodes, frame["episode"])
        return frame[column].cast(pl.Float64).gather(at).to_numpy()

    def require_answers_in_every_topic(self) -> None:
        topics = self.curriculum.topics
        counts = np.bincount(self.curriculum.topic_of[self.item], minlength=len(topics))
        if not counts.all():
            raise DataError(
                f"The log has no answers in the topic {_some(topics.filter(counts == 0))}, so no"
                " student model can be fitted to it. Remove its items from the items table."
            )


NO_ANSWERS = (
    "The log has no column of right and wrong answers, which this policy reads."
    " Name it with --correct."
)


def read_practice(work: OpenLog, items: Source, answers: bool = True) -> Practice:
    """Read an open log that has passed its checks, with the table of its items."""
    work.use("action", *["correct"] * answers)
    columns = work.add_source("ope_items", items, "items", ["item", "topic", "position"])
    work.select(
        "ope_items",
        {
            "item": columns.key("item", like=work.columns.dtype(work.log.action)),
            "topic": columns.key("topic"),
            "position": columns.order("position"),
        },
    )
    curriculum = Curriculum.from_frame(work.fetch("ope_items"))
    wanted = ["episode", "step", "action"] + ["correct"] * answers + ["unit"] * bool(work.log.unit)
    work.query.define("ope_practice", f"select {', '.join(wanted)} from ope_log", ["ope_log"])
    return Practice.from_frame(work.fetch("ope_practice"), curriculum)


def still_working(lengths: np.ndarray) -> np.ndarray:
    """How many students make a first attempt, a second, and so on."""
    return len(lengths) - np.bincount(lengths).cumsum()[:-1]


def index_in(values: pl.Series, known: pl.Series) -> pl.Series:
    """Each value's index among distinct known ones; null if it is not there."""
    if values.dtype != known.dtype:
        numeric = values.dtype.is_numeric() and known.dtype.is_numeric()
        common = pl.Int128 if values.dtype.is_integer() and known.dtype.is_integer() else pl.Float64
        values, known = (s.cast(common if numeric else pl.String) for s in (values, known))
    indexes = pl.DataFrame({"key": known, "index": np.arange(len(known))})
    return values.to_frame("key").join(indexes, "key", "left", maintain_order="left")["index"]


def _answers(log: pl.DataFrame) -> np.ndarray:
    if count := log["correct"].null_count():
        rows = log.filter(pl.col("correct").is_null()).select("episode", "step").head(3).rows()
        places = "; ".join(f"episode {episode}, step {step}" for episode, step in rows)
        raise DataError(
            f"{count:,} of the log's answers are neither right (1 or true) nor wrong (0 or false):"
            f" {places}. Round partial credit or drop ungraded steps in a SELECT, or name another"
            " column with --correct."
        )
    return log["correct"].to_numpy().astype(bool)


def _some(values: pl.Series) -> str:
    distinct = values.unique(maintain_order=True)
    more = f" and {len(distinct) - 3:,} more" if len(distinct) > 3 else ""
    return ", ".join(map(repr, distinct.head(3))) + more
