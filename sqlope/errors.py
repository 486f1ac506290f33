"""Failures that a user can mend. Each message names the cause and the mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class SqlopeError(Exception):
    """The base of every error that sqlope raises on purpose."""

    exit_status = 1


class DataError(SqlopeError):
    """The data is invalid or cannot be read."""


class UsageError(SqlopeError):
    """The options are wrong, whatever the data."""

    exit_status = 2


class QueryError(SqlopeError):
    """The engine failed on a stage."""

    def __init__(self, stage: str, sql: str, cause: str) -> None:
        super().__init__(stage, sql, cause)
        self.stage, self.sql, self.cause = stage, sql, cause

    def __str__(self) -> str:
        return f"Stage {self.stage} failed: {self.cause}\n\nIts SQL:\n{self.sql}"


def suggestion(name: str, valid: Iterable[str]) -> str:
    """' Did you mean x?' when a valid name is near, else nothing."""
    nearest = get_close_matches(name, list(valid), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""
