"""A result in the terminal."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from sqlope.display.grid import Column, Grid
from sqlope.display.views import summary
from sqlope.display.words import shorten, visible
from sqlope.result import Result

GAP, KEY_LIMIT = 2, 5
NARROWEST = 18  # Text folds down to this width; numbers never fold.
BOLD, DIM = "1", "2"  # ANSI codes.
TONES = {"good": "1;32", "bad": "1;31", "unsure": "1;33", "neutral": BOLD}


def to_text(
    result: Result, table: str | None = None, width: int = 80, coloured: bool = False
) -> str:
    def passage(text: str, style: str = "") -> str:
        lines = "\n".join(_folded(visible(text), width))
        return f"\x1b[{style}m{lines}\x1b[0m" if coloured and style else lines

    answer, grids = summary(result, table)
    blocks = []
    if answer:
        blocks.append([passage(answer.headline, TONES[answer.tone]), *map(passage, answer.details)])
    for caption, grid in grids.items():
        columns, shared = _without_constants(grid, width)
        parts = ("\n".join(_lines(part, width)) for part in _parts(columns, width))
        note = [passage(f"{grid.note} JSON and CSV hold them all.", DIM)] if grid.note else []
        blocks.append([passage(caption + shared, BOLD), "\n\n".join(parts), *note])
    return "\n\n".join(map("\n".join, blocks))


def _folded(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    lines = [""]  # textwrap counts letters, but Chinese and Japanese ones take two cells.
    for word in text.split():
        longer = f"{lines[-1]} {word}".lstrip()
        if cell_len(word) <= width < cell_len(longer):
            lines.append(word)
        else:
            lines[-1:] = chop_cells(longer, width)
    return lines


def _natural(column: Column) -> int:
    return max(map(cell_len, [column.name, *column.cells]))


def _least(column: Column) -> int:
    return _natural(column) if column.numeric else min(_natural(column), NARROWEST)


def _span(widths: list[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def _without_constants(grid: Grid, width: int) -> tuple[list[Column], str]:
    """Make room in a wide table by saying once, in its caption, what every row repeats."""
    constant = [c for c in grid.columns if len(c.cells) > 1 and len(set(c.cells)) == 1]
    varying = [column for column in grid.columns if column not in constant]
    fits = _span(list(map(_natural, grid.columns))) <= width
    if fits or grid.note or not (constant and varying):  # The rows left out may differ.
        return grid.columns, ""
    return varying, f" ({'; '.join(f'{c.name}: {shorten(c.cells[0], 80)}' for c in constant)})"


def _parts(columns: list[Column], width: int) -> Iterator[list[Column]]:
    """Split a table that is still too wide; each part repeats the columns that name a row."""
    leading = (columns[:count] for count in range(1, KEY_LIMIT))
    keys = next(filter(_tell_rows_apart, leading), columns[:KEY_LIMIT])
    while keys and _span(list(map(_least, keys))) > width - NARROWEST - GAP:
        keys.pop()
    part = list(keys)
    for column in columns[len(keys) :]:
        if len(part) > len(keys) and _span(list(map(_least, [*part, column]))) > width:
            yield part
            part = list(keys)
        part.append(column)
    yield part


def _tell_rows_apart(columns: list[Column]) -> bool:
    rows = list(zip(*(column.cells for column in columns), strict=True))
    return len(set(rows)) == len(rows)


def _lines(columns: list[Column], width: int) -> Iterator[str]:
    """A table, whose widest columns of text fold until it fits."""
    widths = list(map(_natural, columns))
    foldable = [index for index, column in enumerate(columns) if not column.numeric]
    for _ in range(_span(widths) - width if foldable else 0):
        widest = max(foldable, key=widths.__getitem__)
        widths[widest] = max(2, widths[widest] - 1)

    def padded(text: str, column: Column, room: int) -> str:
        space = " " * (room - cell_len(text))
        return space + text if column.numeric else text + space

    rows = zip(*([column.name, *column.cells] for column in columns), strict=True)
    for number, row in enumerate(rows):
        for line in zip_longest(*map(_folded, row, widths), fillvalue=""):
            yield (" " * GAP).join(map(padded, line, columns, widths)).rstrip()
        if number == 0:
            yield "─" * _span(widths)
