"""A result as Markdown, for chat and pull requests."""

import re
from collections.abc import Iterable

from sqlope.display.grid import Grid
from sqlope.display.views import summary
from sqlope.display.words import visible
from sqlope.result import Result

# An underscore inside a word marks nothing. The second line catches bare links and mentions.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])"
    r"|@|:(?=//)|(?<=www)\."
)
_LIST_MARK = re.compile(r"^\s*(\d*)([-+.)])(?=\s)")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def table(grid: Grid) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        line(escape(column.name) for column in grid.columns),
        line("--:" if column.numeric else ":--" for column in grid.columns),
        *(line(map(escape, row)) for row in grid.rows),
    ]
    return "\n".join([*lines, "", grid.note] if grid.note else lines)


def to_markdown(result: Result, only: str | None = None) -> str:
    answer, grids = summary(result, only)
    blocks = []
    if answer:
        blocks.append(f"**{escape(answer.headline).strip()}**")
        blocks += [_LIST_MARK.sub(r"\1\\\2", escape(detail)) for detail in answer.details]
    for caption, grid in grids.items():
        blocks += [f"### {escape(caption)}", table(grid)]
    return "\n\n".join(blocks)
