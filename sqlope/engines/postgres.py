"""PostgreSQL, through psycopg or ADBC."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import polars as pl

from sqlope.engines.dbapi import DbApi
from sqlope.engines.names import table_parts
from sqlope.query import Stage, identifier, literal

# They last for one query.
_SETTINGS = (
    "set local jit = off",  # Compiling a long chain of stages takes longer than running it.
    "set local enable_nestloop = off",  # Stages have no statistics, and a bad guess is quadratic.
    "set local extra_float_digits = 3",
    "set local standard_conforming_strings = on",
)


class Postgres(DbApi):
    def __init__(self, connection: Any) -> None:
        super().__init__(connection, "postgres")
        self._adbc = getattr(connection, "adbc_connection", None)

    def cursor(self) -> Any:
        cursor = self.connection.cursor()
        if hasattr(cursor, "row_factory") and hasattr(self.connection, "pgconn"):
            from psycopg.rows import tuple_row

            cursor.row_factory = tuple_row  # The caller's may make dicts.
        return cursor

    def run(self, sql: str) -> pl.DataFrame:
        with self.transaction(keep=False):
            self.execute(*_SETTINGS)
            return super().run(sql)

    def execute(self, *statements: str) -> None:
        with closing(self.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)

    @contextmanager
    def transaction(self, keep: bool) -> Iterator[None]:
        """All or nothing, and no failure aborts a transaction that the caller has open."""
        nested, autocommit = self._state()

        def end(verb: str) -> None:
            if nested:
                undo = ["rollback to savepoint sqlope"] if verb == "rollback" else []
                self.execute(*undo, "release savepoint sqlope")
            elif autocommit:
                self.execute(verb)
            else:
                getattr(self.connection, verb)()

        if nested or autocommit:
            self.execute("savepoint sqlope" if nested else "begin")
        try:
            yield
        except BaseException:
            with suppress(Exception):  # A lost connection must not hide why it was lost.
                end("rollback")
            raise
        end("commit" if keep else "rollback")

    def _state(self) -> tuple[bool, bool]:
        """Whether a transaction is open, and whether the driver leaves opening one to us."""
        if self._adbc:
            return (
                self._adbc.get_option("adbc.postgresql.transaction_status") != "idle",
                self._adbc.get_option("adbc.connection.autocommit") == "true",
            )
        return self.connection.info.transaction_status != 0, self.connection.autocommit

    def table(self, name: str) -> Stage:
        """`StepLog` means steplog, as in psql, unless only "StepLog" exists."""
        folded, exact = (
            ".".join(map(identifier, table_parts(name, fold))) for fold in (str.lower, str)
        )
        if exact != folded:
            sql = (
                f"select to_regclass({literal(str(folded))}) is null"
                f" and to_regclass({literal(str(exact))}) is not null"
            )
            if self.fetch(sql, "ope_table").item():
                return super().table(exact)
        return super().table(folded)
