"""`install`: store the SQL in a database, for any client to call."""

from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import duckdb

from sqlope import macros
from sqlope.duckdb_file import transaction
from sqlope.engines import DuckDB, connect, is_url
from sqlope.errors import DataError, UsageError


def install(db: Any) -> list[str]:
    """Store `ope.evaluate` and its kin in the schema `ope`, and return their names.

    They are table macros in DuckDB and functions in PostgreSQL. Installing again replaces them,
    and nothing else is touched.

    Args:
        db: A DuckDB file, which is made if need be, a PostgreSQL URL or a live connection.
    """
    if not db:
        raise UsageError("Name the database with --db: a DuckDB file or a postgresql:// URL.")
    if isinstance(db, str | PathLike) and not is_url(db):
        with transaction(Path(db)) as connection:
            return _store_macros(connection)
    with closing(connect(db)) as engine:
        if isinstance(engine, DuckDB):
            return _store_macros(engine.connection)
        from sqlope.engines.postgres import Postgres
        from sqlope.export.functions import store_functions

        if not isinstance(engine, Postgres):
            raise UsageError(
                f"sqlope installs in DuckDB and PostgreSQL. For {engine.dialect}, write the SQL"
                " or dbt models with `sqlope compile`."
            )
        return store_functions(engine)


def _store_macros(connection: duckdb.DuckDBPyConnection) -> list[str]:
    if connection.sql("from duckdb_databases() where lower(database_name) = 'ope'").fetchall():
        raise DataError("DuckDB cannot tell a database named ope from the schema ope. Rename it.")
    try:
        for statement in macros.definitions():
            connection.execute(statement)
    except duckdb.Error as error:
        raise DataError(f"Cannot store the macros: {error}") from None
    stored = connection.sql(
        "select distinct 'ope.' || function_name from duckdb_functions()"
        " where schema_name = 'ope' and database_name = current_database() order by 1"
    )
    return [name for (name,) in stored.fetchall()]
