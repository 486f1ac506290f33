"""CSV and TSV: find the delimiter and the header, then let DuckDB split the rest."""

import csv
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlope.errors import DataError
from sqlope.query import literal
from sqlope.sources import headers, streams
from sqlope.sources.cells import Cells, numbered

_DELIMITERS = ",;\t|"
_LONGEST_LINE = 2_000_000  # DuckDB's limit, in bytes.


class _Layout(NamedTuple):
    fit: tuple[int, ...]  # The greatest is that of the true delimiter.
    delimiter: str
    skip: int  # The lines above the first row of data.
    header: tuple[str, ...]


def read_delimited(
    path: Path, encoding: str, wanted: Collection[str], scratch: Path, tidy: bool
) -> Cells:
    """With `tidy`, go through the file line by line: slower, but it names the line at fault."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
    with streams.text(path, encoding, errors="replace") as lines:
        top = list(islice(lines, headers.TITLE_ROWS + 20))
    if not (text := "".join(top)).strip():
        raise DataError(f"{path} is empty.")
    try:
        layout = max(_layout(top, mark, wanted) for mark in _DELIMITERS if mark in text + ",")
    except csv.Error:
        raise DataError(f"{path} has a line of over 2 MB. Shorten it, or use Parquet.") from None
    (matches, *_), delimiter, skip, header = layout
    garbled = not {"\ufffd", "\0"}.isdisjoint("".join(top[:skip]))
    if garbled and not (matches and "".join(wanted).isascii()):
        raise streams.wrong_encoding(path, encoding)
    # DuckDB skips rows, not lines, and a miscount would lose data.
    endings = {line[len(line.rstrip("\r\n")) :] for line in top[: skip + 1]} - {""}
    tidy |= skip > 1 and ('"' in "".join(top[:skip]) or len(endings) > 1)
    options = f"auto_detect = false, delim = {literal(delimiter)}, quote = '\"', escape = '\"'"
    if tidy:
        path = _tidied(path, encoding, layout, scratch)
        options += ", header = true"
    else:
        path = streams.for_duckdb(path, encoding, scratch)
        options += f", header = false, skip = {skip}"
    columns = numbered(len(header))
    return Cells(header, columns, "read_csv", options, delimiter == ";", not tidy, path)


def _layout(top: list[str], delimiter: str, wanted: Collection[str]) -> _Layout:
    reader = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
    ends, rows = zip(*((reader.line_num, row) for row in reader), strict=True)
    matches, at = headers.locate(rows, wanted)
    header = tuple(" ".join(cell.split()) for cell in rows[at])
    regular = sum(len(row) == len(header) > 1 for row in rows[at:])
    fit = (matches, regular, len(header), -_DELIMITERS.index(delimiter))
    return _Layout(fit, delimiter, ends[at], header)


def _tidied(path: Path, encoding: str, layout: _Layout, scratch: Path) -> Path:
    """A copy of the rows of data, with one kind of line end and no empty rows."""
    delimiter, skip, width = layout.delimiter, layout.skip, len(layout.header)
    with streams.text(path, encoding) as lines, streams.new_file(scratch) as copy:
        rows = csv.reader(
            islice(lines, skip, None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        writer, line = csv.writer(copy, delimiter=delimiter), skip + 1
        writer.writerow(numbered(width))  # DuckDB takes any first line break for the line end.
        try:
            for row in rows:
                if "".join(row).strip():
                    if len(row) < width or "".join(row[width:]).strip():
                        raise DataError(
                            f"Line {line} of {path} has {len(row)} cells, but the header has"
                            f" {width}: {delimiter.join(row)[:80]!r}. Complete or delete that"
                            f" line, and put quotes around any cell that holds {delimiter!r}."
                        )
                    writer.writerow(row[:width])
                line = skip + rows.line_num + 1
        except csv.Error as error:
            raise DataError(
                f"Line {line} of {path} is not valid CSV: {error}. Check its quotes."
            ) from None
    return Path(copy.name)
