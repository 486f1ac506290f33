"""Read files with DuckDB: Parquet in place, the rest once into a temporary table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlope import progress
from sqlope.engines import DuckDB
from sqlope.errors import DataError, QueryError
from sqlope.query import identifier, literal
from sqlope.sources import headers, spellings, streams
from sqlope.sources.cells import Cells
from sqlope.sources.conversion import convert
from sqlope.sources.delimited import read_delimited
from sqlope.sources.headers import Narrowed
from sqlope.sources.jsonlines import read_json
from sqlope.sources.paths import Files, partition, path_list
from sqlope.sources.sheets import read_sheet


def read_files(files: Files, engine: DuckDB, wanted: Collection[str]) -> Narrowed:
    progress.tell(f"reading {files.name}")
    try:
        if files.format == "parquet":
            return _parquet(files, engine, wanted)
        try:
            return _text(files, engine, wanted, tidy=False)
        except QueryError as error:
            if files.format != "csv" or "CSV" not in error.cause:
                raise
            return _text(files, engine, wanted, tidy=True)
    except QueryError as error:
        if "Invalid unicode" in error.cause:
            raise streams.wrong_encoding(files.name, files.encoding) from None
        cause = error.cause.splitlines()[0].removeprefix("Invalid Input Error: ")
        raise DataError(f"Cannot read {files.name}: {cause}") from None


def _parquet(files: Files, engine: DuckDB, wanted: Collection[str]) -> Narrowed:
    partitions = list(map(partition, files.paths))
    scan = f"read_parquet({path_list(files.paths)}, union_by_name = true, "
    hive = "hive_partitioning = false"
    header = list(engine.fetch(f"describe from {scan}{hive})", "file")["column_name"])
    # A file's own columns win over the names of its folders.
    if added := [key for key in partitions[0] if key.lower() not in map(str.lower, header)]:
        types = {key: _type_of([each.get(key) for each in partitions]) for key in partitions[0]}
        hive = f"hive_types = {{{', '.join(f'{identifier(k)}: {t!r}' for k, t in types.items())}}}"
    names = ", ".join(map(identifier, headers.chosen(header + added, wanted, files.name)))
    return Narrowed(f"select {names} from {scan}{hive})", native=True, header=(*header, *added))


def _type_of(values: Sequence[str | None]) -> str:
    for name, pattern in (("bigint", r"0|-?[1-9]\d{0,17}"), ("date", spellings.ISO_DATE)):
        if all(value is None or re.fullmatch(pattern, value) for value in values):
            return name
    return "varchar"


def _text(files: Files, engine: DuckDB, wanted: Collection[str], tidy: bool) -> Narrowed:
    with TemporaryDirectory(prefix="sqlope-") as scratch:
        tables = {p: _cells(p, files, wanted, engine, Path(scratch), tidy) for p in files.paths}
        header: list[str] = []
        for path, cells in tables.items():
            for more in (cells.header, partition(path)):
                known = {"", *map(headers.plain, header)}
                header += [name for name in more if headers.plain(name) not in known]
        names = headers.chosen(header, wanted, files.name)
        rows = " union all ".join(
            _select(dict(alike), names) for _, alike in groupby(tables.items(), lambda t: t[1])
        )
        stage = convert(rows, files, any(cells.continental for cells in tables.values()), engine)
    if files.format == "sheet" or scratch in rows:  # No SQL of DuckDB's alone could read these.
        stage = replace(stage, shown=f"-- The rows of {files.name!r}\n{stage.sql}")
    return Narrowed.of(stage, header)


def _cells(
    path: Path, files: Files, wanted: Collection[str], engine: DuckDB, scratch: Path, tidy: bool
) -> Cells:
    if files.format == "sheet":
        return read_sheet(path, files.sheet, wanted, engine)
    if files.format == "json":
        return read_json(path, files.encoding, engine, scratch)
    return read_delimited(path, files.encoding, wanted, scratch, tidy)


def _select(tables: dict[Path, Cells], names: list[str]) -> str:
    """The rows of files that have one layout."""
    path, cells = next(iter(tables.items()))
    values, read = [], []
    for name in names:
        if found := headers.find(name, cells.header, str(path)):
            read.append(value := f"cells.{cells.columns[cells.header.index(found)]}")
        elif name in partition(path):
            folders = ", ".join(literal(partition(each).get(name)) for each in tables)
            which = "cast(file_index as bigint) + 1" if len(tables) > 1 else "1"
            value = f"cast([{folders}][{which}] as varchar)"
        else:
            raise DataError(
                f"{path} has no column {name!r}, which other files of the glob have."
                " Add it, or narrow the glob."
            )
        values.append(f"{value} as {identifier(name)}")
    scan = cells.scan(each.path for each in tables.values())
    rows = f"select {', '.join(values)}\nfrom {scan} as cells"
    if not (cells.unchecked and read):
        return rows
    # Only the unread columns can tell whether such a row is empty, so it calls for tidying.
    return (
        f"{rows}\nwhere case when {read[0]} > '!' then true"
        f" when trim(concat({', '.join(read)}), {literal(spellings.PADDING)}) <> '' then true"
        " else error('The CSV file has an empty row') end"
    )
