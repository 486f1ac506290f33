"""What a path names: its files, their format, and the options written after `#`."""

import glob
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from sqlope.errors import DataError, UsageError, suggestion
from sqlope.query import Sql, literal
from sqlope.sources.streams import PACKINGS, UTF_8

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "sheet"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_CHOICES = {"decimal": ("point", "comma"), "dates": ("dmy", "mdy"), "sheet": (), "encoding": ()}
_OPTION = re.compile(r"#(\w+)=([^#/\\]*)$")


def names_files(text: str) -> bool:
    """Whether text is a path, as against the name of a table."""
    while option := _OPTION.search(text):
        text = text[: option.start()]
    known = Path(text).suffix.lower() in (*FORMATS, *PACKINGS)
    return known or ('"' not in text and any(mark in text for mark in "/\\*"))


@dataclass(frozen=True)
class Files:
    name: str
    paths: tuple[Path, ...]
    format: str
    decimal: str | None = None
    dates: str | None = None
    sheet: str | None = None
    encoding: str = UTF_8

    @classmethod
    def find(cls, text: str) -> Self:
        options = {}
        while option := _OPTION.search(text):
            options[option[1]] = _checked(option[1], option[2])
            text = text[: option.start()]
        try:
            paths = _matches(text)
        except (OSError, RuntimeError) as error:
            raise DataError(f"Cannot look for {text}: {error}") from None
        formats = {_format(path) for path in paths}
        if len(formats) > 1:
            raise DataError(
                f"{text} holds files of several formats ({', '.join(sorted(formats))})."
                " Pick one with a glob, such as '*.parquet'."
            )
        return cls(text, paths, formats.pop(), **options)


def partition(path: Path) -> dict[str, str | None]:
    """A file's `key=value` folders."""
    return {
        key: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, equals, value in (part.partition("=") for part in path.parent.parts)
        if key and equals
    }


def path_list(paths: Iterable[Path]) -> Sql:
    """Paths for DuckDB, which reads each as a glob."""
    return Sql(f"[{', '.join(literal(glob.escape(str(path.absolute()))) for path in paths)}]")


def _checked(option: str, value: str) -> str:
    if option not in _CHOICES:
        raise UsageError(
            f"#{option} is no option of a file.{suggestion(option, _CHOICES)}"
            f" The options: {', '.join(_CHOICES)}."
        )
    if _CHOICES[option] and value not in _CHOICES[option]:
        raise UsageError(f"#{option} is {value!r}; it takes {' or '.join(_CHOICES[option])}.")
    if option == "encoding":
        try:
            "".encode(value)
        except LookupError:
            raise UsageError(f"{value!r} is no encoding; try cp1252 or utf-16.") from None
    return value


def _matches(text: str) -> tuple[Path, ...]:
    if "://" in text:
        raise UsageError(
            "A source is a local path. For a remote file, give a SELECT on DuckDB's"
            " read_parquet or read_csv."
        )
    path = Path(text).expanduser()
    if path.is_file():
        return (path,)
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    found = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207 - it may be absolute
    # Spark leaves _SUCCESS and _temporary beside its files, and Excel leaves ~$book.xlsx.
    paths = [
        file
        for file in found
        if file.is_file()
        and not any(p.startswith(("_", "~$")) for p in file.parts if p not in path.parts)
    ]
    if not paths:
        beside = {file.stem: file.name for file in path.parent.glob("*")}
        nearby = map(beside.__getitem__, get_close_matches(path.stem, beside, cutoff=0.7))
        raise DataError(f"No file matches {text}.{suggestion(path.name, nearby)}")
    return tuple(sorted(paths, key=_counting_order))


def _counting_order(path: Path) -> list[str]:
    """part-9 comes before part-10."""
    return [re.sub("[0-9]+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _format(path: Path) -> str:
    packed = path.suffix.lower() in PACKINGS
    suffix = Path(path.stem if packed else path).suffix.lower() or (".csv" if packed else "")
    if suffix not in FORMATS:
        raise DataError(
            f"The name of {path} does not tell its format. It should end in .csv, .tsv,"
            " .parquet, .jsonl or .xlsx."
        )
    return FORMATS[suffix]
