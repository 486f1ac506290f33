"""Turn what the user has (table, SELECT, file or frame) into a stage."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeAlias

from sqlope.engines import DuckDB, Engine, without_password
from sqlope.engines.urls import scrubbed
from sqlope.errors import UsageError
from sqlope.query import Stage
from sqlope.sources.files import read_files
from sqlope.sources.frames import read_frame
from sqlope.sources.headers import Narrowed
from sqlope.sources.paths import Files, names_files

Source: TypeAlias = Any  # A table's name, a SELECT, a path or glob, or a frame.

_COMMENT = r"--[^\n]*+|/\*.*?\*/"
_QUOTED = r"""'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|`[^`]*`"""
_QUERY = re.compile(rf"(?is)(?:\s|\(|{_COMMENT})*+(?:select|with|from|values)[\s(*'\"/]")
_WORDS_AS_FILE_NAME = re.compile(
    r"(?i)(?!select\s)[\w /-]+\.(?:csv|tsv|xlsx|parquet|jsonl)(?:#.*)?"
)
_TOKEN = re.compile(rf"{_COMMENT}|{_QUOTED}|\$\$.*?\$\$|\S", re.DOTALL)
_EXCERPT = re.compile(r"\s*\nLINE \d+:.*", re.DOTALL)
_CONNECTION = re.compile(r"(?i)'(?:\w+://[^'/\s]*:[^']*@|[^']*\b(?:host|dbname|user)=)[^']*(?=')")


@dataclass(frozen=True)
class Prepared(os.PathLike[str]):
    """A source that goes by a file's name, but whose stage the caller makes from `wanted`."""

    name: str
    stage: Callable[[Collection[str]], Stage]

    def __fspath__(self) -> str:
        return self.name


def is_query(source: Source) -> bool:
    if not isinstance(source, str):
        return False
    return bool(_QUERY.match(source)) and not _WORDS_AS_FILE_NAME.fullmatch(source)


def is_local(source: Source) -> bool:
    """Whether the source is a file or frame, and so outside the database."""
    return not isinstance(source, str) or (not is_query(source) and names_files(source))


def read(source: Source, engine: Engine, wanted: Collection[str] = ()) -> Stage:
    """The source's rows, in file order.

    `wanted` names every column that the caller may use, present or not. With none, all are read.
    """
    if isinstance(source, Prepared):
        return source.stage(wanted)
    if is_query(source):
        sql = _one_statement(source)
        return Stage(sql, native=True, shown=shown(sql))
    if not is_local(source):
        if not source.strip():
            raise UsageError("A source's name is empty. Give a table, a SELECT or a path.")
        return engine.table(source)
    if not isinstance(source, str | os.PathLike):
        return read_frame(source, engine, wanted)
    files = Files.find(os.fspath(source))
    if isinstance(engine, DuckDB):
        return read_files(files, engine, wanted)
    with closing(DuckDB()) as local:
        stage = read_files(files, local, wanted)
        sent = engine.frame(local.fetch(stage.sql, "file"))
        return Narrowed.of(sent, stage.header)


def shown(sql: str) -> str:
    """SQL without the passwords of its connection strings."""
    return _CONNECTION.sub(lambda found: without_password(found[0]), sql)


def without_secrets(message: str, sql: str) -> str:
    """An engine's message about this SQL. Its excerpt of the SQL may hold part of a password."""
    for connection in _CONNECTION.findall(sql):
        message = scrubbed(_EXCERPT.sub("", message), connection)
    return message


def describe(source: Source) -> str:
    """A short name for messages and reports."""
    if is_query(source):
        return "a SELECT"  # Its text may be long, or hold a connection string.
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "a data frame"


def _one_statement(sql: str) -> str:
    """The SELECT without its closing semicolon and comments, so that it can be nested."""
    tokens = [t for t in _TOKEN.finditer(sql) if not t[0].startswith(("--", "/*"))]
    while tokens[-1][0] == ";":
        tokens.pop()
    if any(token[0] == ";" for token in tokens):
        raise UsageError("A source is one SELECT, but this has several statements. Keep one.")
    return sql[: tokens[-1].end()].strip()
