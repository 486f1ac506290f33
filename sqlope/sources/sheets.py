"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl

from sqlope.engines import DuckDB
from sqlope.errors import DataError, suggestion
from sqlope.sources import headers
from sqlope.sources.cells import Cells, numbered

_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}  # The rest are spelt as #REF! is.


def read_sheet(path: Path, sheet: str | None, wanted: Collection[str], engine: DuckDB) -> Cells:
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(
                f"{path} has no sheet {sheet!r}.{suggestion(sheet, book.sheet_names)}"
                f" Its sheets: {', '.join(book.sheet_names)}."
            )
        texts = {name: _text(book, name) for name in ([sheet] if sheet else book.sheet_names)}
        sheet, at = _table_among(texts, wanted, path)
        numbers = book.load_sheet(sheet, header_row=None, dtypes="float").to_polars()
    except fastexcel.FastExcelError as error:
        raise DataError(f"Cannot read the workbook {path}: {str(error).splitlines()[0]}") from None
    text = texts[sheet]
    header = tuple(" ".join((cell or "").split()) for cell in text.row(at))
    columns = numbered(text.width)
    cells = pl.DataFrame(dict(zip(columns, map(_in_full, text, numbers), strict=True)))
    filled = cells.slice(at + 1).filter(pl.any_horizontal(pl.all().str.strip_chars() != ""))
    return Cells(header, columns, f"({engine.frame(filled).sql})")


def _text(book: Any, sheet: str) -> pl.DataFrame:
    """A sheet's cells. A formula's error stands as it is shown, and not as a missing value."""
    batch, failed = book.load_sheet(sheet, header_row=None, dtypes="string").to_arrow_with_errors()
    columns = pl.DataFrame(batch).get_columns()
    errors: dict[tuple[int, str], list[int]] = {}
    for error in failed.errors if failed else ():
        row, column = error.offset_position
        errors.setdefault((column, re.findall(r"\w+", error.detail)[-1]), []).append(row)
    for (column, kind), rows in errors.items():
        columns[column].scatter(rows, _ERRORS.get(kind, f"#{kind.upper()}!"))
    return pl.DataFrame(columns)


def _table_among(
    sheets: dict[str, pl.DataFrame], wanted: Collection[str], path: Path
) -> tuple[str, int]:
    """The sheet with the most wanted columns, and its header's position."""
    found = {
        name: headers.locate(cells.head(headers.TITLE_ROWS).fill_null("").rows(), wanted)
        for name, cells in sheets.items()
        if cells.height
    }
    if not found:
        raise DataError(f"{path} is empty.")
    most, _ = max(found.values())
    best = [name for name, (matches, _) in found.items() if matches == most]
    if len(best) > 1:
        raise DataError(
            f"{path} has several sheets that could be meant: {', '.join(best)}."
            f" Name one after the path: '{path}#sheet={best[0]}'."
        )
    return best[0], found[best[0]][1]


def _in_full(text: pl.Series, number: pl.Series) -> pl.Series:
    """As text, fastexcel rounds a number to 9 decimals. Put the lost digits back."""
    rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
    return number.cast(pl.String).zip_with(rounded, text)
