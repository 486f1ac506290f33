"""A file's cells as text, before any has a type."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sqlope.sources.paths import path_list


@dataclass(frozen=True)
class Cells:
    """Files whose cells are equal here have one layout, and are read by one scan."""

    header: tuple[str, ...]
    columns: tuple[str, ...]  # The varchar column of each name in the header.
    reader: str  # A table function, or with no `options` a whole subquery.
    options: str = ""
    continental: bool = False  # Whether a point may group thousands, as where `;` parts cells.
    unchecked: bool = False  # Whether there may be empty rows.
    path: Path = field(default=Path(), compare=False)

    def scan(self, paths: Iterable[Path]) -> str:
        if not self.options:
            return self.reader
        # All as text, so that a late 0.4 is not rounded to the type of the first rows.
        types = ", ".join(f"{column}: 'varchar'" for column in self.columns)
        options = f"{self.options}, columns = {{{types}}}, hive_partitioning = false"
        return f"{self.reader}({path_list(paths)}, {options})"


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"c{n}" for n in range(count))
