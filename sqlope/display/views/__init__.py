"""What to say and show for each analysis: one module, named after it.

A module may define any of these:

    TITLE                    the report's heading
    answer(result) -> Answer the conclusion, in plain words
    tables(result) -> dict   caption to frame: what the terminal, Markdown and notebooks show
    page(result) -> dict     charts and frames for the template reports/<analysis>.html.j2
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

import polars as pl

from sqlope.display import words
from sqlope.display.grid import Grid, grid
from sqlope.reasons import REASONS
from sqlope.result import Result

ROW_LIMIT, NAME_LIMIT = 60, 64
_NAMING = ("policy", "other", "segment")
Tone = Literal["good", "bad", "unsure", "neutral"]


@dataclass(frozen=True)
class Answer:
    headline: str
    details: Sequence[str] = ()
    tone: Tone = "neutral"


class View:
    """A result as its analysis's module presents it, or else as plain tables."""

    def __init__(self, result: Result) -> None:
        name = f"{__name__}.{result.analysis}"
        self.result = _with_short_names(result)
        self._module = import_module(name) if find_spec(name) else None

    def _ask(self, question: str, default: Any) -> Any:
        function = getattr(self._module, question, None)
        return function(self.result) if function else default

    @property
    def title(self) -> str:
        return getattr(self._module, "TITLE", self.result.analysis.capitalize())

    def answer(self) -> Answer | None:
        return self._ask("answer", None)

    def tables(self) -> dict[str, pl.DataFrame]:
        plain = {name.replace("_", " ").capitalize(): t for name, t in self.result.tables.items()}
        return self._ask("tables", plain)

    def page(self) -> dict[str, Any]:
        return self._ask("page", {})


def summary(result: Result, table: str | None) -> tuple[Answer | None, dict[str, Grid]]:
    """What the terminal and Markdown show: the answer and chosen tables, or one table whole."""
    if table:
        return None, {table: grid(result[table])}
    view = View(result)
    frames = view.tables().items()
    return view.answer(), {name: grid(frame, ROW_LIMIT) for name, frame in frames if frame.height}


def reasons(*frames: pl.DataFrame) -> pl.DataFrame:
    """What each reason code in these tables means."""
    codes = {code for frame in frames for code in frame["reason"].unique()}
    rows = [(code, meaning) for code, meaning in REASONS.items() if code in codes]
    return pl.DataFrame(rows, {"reason": pl.String, "meaning": pl.String}, orient="row")


def _with_short_names(result: Result) -> Result:
    """Policies and segments under names that fit a sentence, and still tell them apart."""
    columns = {
        table: [name for name in _NAMING if frame.schema.get(name) == pl.String]
        for table, frame in result.tables.items()
    }
    names = {n for t, own in columns.items() for c in own for n in result[t][c].unique() if n}
    short = words.labels(sorted(name for name in names if len(name) > NAME_LIMIT), NAME_LIMIT)
    if not short:
        return result
    tables = {t: result[t].with_columns(pl.col(own).replace(short)) for t, own in columns.items()}
    return replace(result, tables=tables)
