"""DuckDB: a file, memory or the caller's connection."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb
import polars as pl

from sqlope.engines.base import SHOWN_FRAME, Engine, T, interruptibly
from sqlope.engines.names import table_parts
from sqlope.engines.urls import scrubbed
from sqlope.errors import DataError, QueryError, UsageError
from sqlope.query import Stage, identifier, literal


class DuckDB(Engine):
    dialect = "duckdb"

    def __init__(
        self,
        db: duckdb.DuckDBPyConnection | str | Path | None = None,
        memory_limit: str | None = None,
    ) -> None:
        self._cleanup = ExitStack()
        self._is_empty = not db
        if isinstance(db, duckdb.DuckDBPyConnection):
            self.connection = db
        else:
            self.connection = self._open(db, memory_limit)

    def _open(self, db: str | Path | None, memory_limit: str | None) -> duckdb.DuckDBPyConnection:
        spill = self._cleanup.enter_context(TemporaryDirectory(prefix="sqlope-"))
        try:
            connection = duckdb.connect(str(db), read_only=True) if db else duckdb.connect()
        except duckdb.Error as error:
            raise DataError(
                scrubbed(f"Cannot open the DuckDB file {db}: {error}", str(db))
            ) from None
        self._cleanup.callback(connection.close)
        connection.execute("set enable_progress_bar = false")
        connection.execute(f"set temp_directory = {literal(spill)}")
        if memory_limit:
            try:
                connection.execute(f"set memory_limit = {literal(memory_limit)}")
            except duckdb.Error:
                raise UsageError(f"{memory_limit!r} is no memory limit; write as 2GB.") from None
        return connection

    def rows(self, sql: str, stage: str) -> pl.DataFrame:
        return self._run(lambda: pl.DataFrame(self.connection.sql(sql)), sql, stage)

    def _run(self, action: Callable[[], T], sql: str, stage: str) -> T:
        try:
            return interruptibly(action, self.connection.interrupt)
        except (duckdb.Error, pl.exceptions.ComputeError) as error:
            raise QueryError(stage, sql, str(error)) from None

    def translate(self, sql: str) -> str:
        return sql

    def table(self, name: str) -> Stage:
        if self._is_empty:
            raise UsageError(f"{name!r} is no file. If it is a table, name its database with --db.")
        parts = ".".join(map(identifier, table_parts(name)))
        return Stage(f"select * from {parts}", native=True)

    def frame(self, frame: pl.DataFrame) -> Stage:
        name = _temporary_name("frame")
        self.connection.register(name, frame)
        self._cleanup.callback(self._drop, "view", name)
        return Stage(f"select * from {name}", native=True, shown=SHOWN_FRAME)

    def keep(self, sql: str, stage: str) -> Stage:
        """Store a statement's rows until `close`, which needs no right to write."""
        name = _temporary_name(stage)
        self._run(lambda: self.connection.execute(f"create temp table {name} as {sql}"), sql, stage)
        self._cleanup.callback(self._drop, "table", name)
        return Stage(f"select * from {name}", native=True)

    def _drop(self, kind: str, name: str) -> None:
        # After a failure inside the caller's transaction, their rollback drops it.
        with suppress(duckdb.TransactionException):
            self.connection.execute(f"drop {kind} if exists temp.{name}")

    def close(self) -> None:
        self._cleanup.close()


def _temporary_name(stem: str) -> str:
    return f"{stem}_{uuid4().hex[:8]}"
