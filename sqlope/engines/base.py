"""What sqlope asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import polars as pl

from sqlope.query import Stage

T = TypeVar("T")
SHOWN_FRAME = "select * from local_frame"  # A frame's own name changes from run to run.


class Engine(ABC):
    """Runs SELECTs, and knows no statistics."""

    dialect: str

    @abstractmethod
    def rows(self, sql: str, stage: str) -> pl.DataFrame:
        """A statement's rows, with the engine's own names and types. Fails with a QueryError."""

    def fetch(self, sql: str, stage: str) -> pl.DataFrame:
        """The rows of a statement in this engine's dialect, alike on every engine."""
        return _plain_numbers(self.rows(sql, stage))

    def schema(self, sql: str, stage: str) -> pl.Schema:
        return self.rows(f"{sql} limit 0", stage).schema

    @abstractmethod
    def translate(self, sql: str) -> str:
        """A SELECT in DuckDB's dialect, rewritten for this engine."""

    @abstractmethod
    def table(self, name: str) -> Stage:
        """A stage that reads a user's table or view."""

    @abstractmethod
    def frame(self, frame: pl.DataFrame) -> Stage:
        """A stage that holds a local frame."""

    @abstractmethod
    def close(self) -> None:
        """Leave the connection as it was found."""


def interruptibly(run: Callable[[], T], cancel: Callable[[], None]) -> T:
    """Make a blocking call aside, while this thread listens for Ctrl-C."""
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(run)
        try:
            # Polars' signal handler makes an endless wait deaf to Ctrl-C.
            while wait([call], timeout=0.05).not_done:
                pass
        except KeyboardInterrupt:
            while wait([call], timeout=0.05).not_done:
                cancel()
            raise
        return call.result()


def _plain_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """Decimals become floats or integers, and counts are Int64, whatever the engine."""
    return frame.with_columns(
        _plain(column)
        for column in frame
        if column.dtype in (pl.Decimal, pl.Int128) or column.dtype.is_unsigned_integer()
    )


def _plain(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Decimal) and column.dtype.scale:
        return column.cast(pl.Float64)
    narrow = column.cast(pl.Int64, strict=False)
    return narrow if narrow.count() == column.count() else column  # A long id stays whole.
