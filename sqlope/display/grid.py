"""A frame as rounded, harmless text, which the terminal, Markdown and HTML then lay out."""

from dataclasses import dataclass
from itertools import takewhile

import polars as pl

from sqlope.display import words

CELL_LIMIT = 600
COLUMN_LIMIT = 40
# Other whole numbers may be years or ids, which take no thousands separator.
COUNTS = {"count", "episodes", "more_episodes", "rows", "steps", "students", "units"}
COUNTS |= {"better", "worse", "cannot_tell", "decisions", "hits", "n_for_power", "states"}
# Columns that give an estimate and its bounds read best with the same decimal places.
ONE_SCALE = {"value", "lift", "lower", "upper", "truth", "true_lift", "estimate"}


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    numeric: bool


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    note: str  # What was left out, if anything.

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def crowded(self) -> bool:
        """Whether names alone would fill a phone's screen, and push the numbers out of sight."""
        names = takewhile(lambda column: not column.numeric, self.columns)
        width = sum(max(map(len, [column.name, *column.cells])) + 2 for column in names)
        return width > 30 and len(self.columns) > 2


def grid(frame: pl.DataFrame, limit: int | None = None) -> Grid:
    """With a row limit this is a summary, which also drops empty columns and cuts long cells."""
    shown, notes = frame, []
    if limit is not None and frame.height:
        shown = frame.head(limit)
        filled = [column.name for column in shown if column.null_count() < shown.height]
        shown = shown[:, filled[:COLUMN_LIMIT]]
        if frame.height > limit:
            notes.append(f"The first {limit:,} of {frame.height:,} rows.")
        if len(filled) > COLUMN_LIMIT:
            notes.append(f"The first {COLUMN_LIMIT} of {len(filled):,} columns.")

    def tidy(text: str) -> str:
        return words.visible(text if limit is None else words.shorten(text, CELL_LIMIT))

    columns = [
        Column(tidy(column.name), list(map(tidy, _cells(column, shown))), column.dtype.is_numeric())
        for column in shown
    ]
    return Grid(columns, " ".join(notes))


def _cells(column: pl.Series, frame: pl.DataFrame) -> list[str]:
    values = column.to_list()
    if column.dtype.is_integer() and column.name in COUNTS:
        return list(map(words.number, values))
    if not column.dtype.is_float():
        return list(map(words.plain, values))
    if column.name == "p" or column.name.startswith("p_"):
        return list(map(words.p_value, column.fill_nan(None)))
    if column.name == "share" or column.name.endswith("_share"):
        return list(map(words.percent, column.fill_nan(None)))
    peers = ONE_SCALE if column.name in ONE_SCALE else {column.name}
    like = [v for other in frame if other.name in peers and other.dtype.is_float() for v in other]
    return words.aligned(values, like, widths(frame) if column.name in ONE_SCALE else ())


def widths(frame: pl.DataFrame) -> list[float | None]:
    """Of the frame's intervals, if it has any."""
    bounded = frame.schema.get("lower") == frame.schema.get("upper") == pl.Float64
    return (frame["upper"] - frame["lower"]).to_list() if bounded else []
