"""The `ope.*` table macros of DuckDB, built from the files in `sql/`. One module a subject."""

from sqlope.macros import alignment, evaluate, mochi, verdicts
from sqlope.macros.base import Macro


def all_macros() -> list[Macro]:
    return [*alignment.macros(), *evaluate.macros(), *mochi.macros(), *verdicts.macros()]


def definitions() -> list[str]:
    """The statements that store every macro in the schema `ope`."""
    return ["create schema if not exists ope", *(macro.definition() for macro in all_macros())]
