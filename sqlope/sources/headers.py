"""Column names as people type them, and the row of a sheet that holds them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from sqlope.errors import DataError
from sqlope.query import Stage

TITLE_ROWS = 100  # The header is looked for this far down.
AS_WRITTEN = " (as written)"  # Ends the name of a column that keeps another's text.
_IGNORED = re.compile(r"[\s_\-\u200b\ufeff]+|^#")


@dataclass(frozen=True)
class Narrowed(Stage):
    """A stage that leaves out the columns of its header which nobody asked for."""

    header: tuple[str, ...] = ()

    @classmethod
    def of(cls, stage: Stage, header: Iterable[str]) -> Self:
        return cls(**vars(stage), header=tuple(header))


@lru_cache(maxsize=20_000)
def plain(name: str) -> str:
    """`Post Test`, `post-test` and `post_test` are one name."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", name).casefold())


def find(name: str, header: Iterable[str], label: str) -> str | None:
    """The column that a user means by `name`."""
    alike = [column for column in header if plain(column) == plain(name)]
    found = [column for column in alike if column == name] or alike
    if len(found) > 1:
        raise DataError(
            f"{label} has {len(found)} columns that could be {name!r}:"
            f" {', '.join(map(repr, found))}. Rename all but one."
        )
    return found[0] if found else None


def chosen(header: Sequence[str], wanted: Collection[str], label: str) -> list[str]:
    """The columns to read, in the header's order."""
    named = [name for name in header if name]
    if not named:
        raise DataError(f"{label} has no columns.")
    found = {find(name, named, label) for name in wanted or named}
    names = [name for name in named if name in found]
    if len(set(map(str.lower, names))) < len(names):  # SQL would take one for the other.
        raise DataError(
            f"{label} has columns whose names differ only in case, among {', '.join(names)}."
            " Rename one."
        )
    # With no match, the first column is read, so that the caller can say what is missing.
    return names or named[:1]


def locate(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[int, int]:
    """How many wanted names the header has, and its position among the first rows."""
    names, rows = set(map(plain, wanted)), rows[:TITLE_ROWS]
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    width = max(filled)
    # A title, or a note such as `Outcome, posttest`, is narrower than the table under it.
    scores = [
        (len(names.intersection(map(plain, row))), cells >= min(width, max(3, width - 1)))
        for row, cells in zip(rows, filled, strict=True)
    ]
    best = max(scores)
    return best[0], scores.index(best)
