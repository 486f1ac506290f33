"""Chain named stages into one statement.

A stage is a SELECT. The file `sql/<subject>/x.sql` is the stage `ope_x`; it reads other stages
by name and takes values as `$name`. Files are written in DuckDB's dialect.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from string import Template

_STAGE_NAME = re.compile(r"\bope_\w+")
_COMMENT = re.compile(r"--.*")
_COMMENT_OR_QUOTED = re.compile(r"""--.*|'[^']*'?|"[^"]*"?""")
_LINE_START = re.compile(r"^(?=.)", re.MULTILINE)


class Sql(str):
    """Text that is SQL already, and so is not quoted as a value."""


def identifier(name: str) -> Sql:
    return Sql('"' + name.replace('"', '""') + '"')


def literal(value: object) -> Sql:
    match value:
        case Sql():
            return value
        case None:
            return Sql("null")
        case bool():
            return Sql(str(value).lower())
        case int():
            return Sql(f"({value})" if value < 0 else value)
        case float():
            # A bare 0.1 would be a decimal.
            number = repr(float(value)) if math.isfinite(value) else f"'{value}'"
            return Sql(f"cast({number} as double)")
        case datetime():
            return Sql(f"cast('{value}' as {'timestamptz' if value.tzinfo else 'timestamp'})")
        case date():
            return Sql(f"cast('{value}' as date)")
        case _:
            return Sql("'" + str(value).replace("'", "''") + "'")


def constant_rows(types: Mapping[str, str], rows: Sequence[Sequence[object]]) -> str:
    """A SELECT of a few given rows, or of none."""

    def select(row: Sequence[object]) -> str:
        cells = zip(row, types.items(), strict=True)
        return "select " + ", ".join(f"cast({literal(v)} as {t}) as {n}" for v, (n, t) in cells)

    nothing = f"select * from ({select([None] * len(types))}) as nothing where false"
    return "\nunion all\n".join(map(select, rows)) or nothing


@dataclass(frozen=True)
class Stage:
    sql: str
    needs: tuple[str, ...] = ()
    native: bool = False  # In the engine's own dialect already, as a user's SELECT is.
    shown: str | None = None  # What users see in place of a SELECT from a temporary table.


@cache
def _library() -> dict[str, Traversable]:
    return {
        f"ope_{file.name.removesuffix('.sql')}": file
        for subject in files("sqlope.sql").iterdir()
        if subject.is_dir()
        for file in subject.iterdir()
        if file.name.endswith(".sql")
    }


@cache
def text_of(stage: str) -> str:
    return _library()[stage].read_text(encoding="utf-8")


@dataclass
class Query:
    """The stages of one analysis: those defined here, else the files of `sql/`."""

    stages: dict[str, Stage] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    swaps: dict[str, str] = field(default_factory=dict)
    inlined: tuple[str, ...] = ()  # Stages that are cheaper to read again than to store.

    def copy(self) -> "Query":
        return Query(dict(self.stages), dict(self.values), dict(self.swaps), self.inlined)

    def define(self, name: str, sql: str, needs: Iterable[str] = ()) -> None:
        """Add a stage. It may hold users' text, so nothing in it is searched or replaced."""
        self.stages[name] = Stage(sql, tuple(needs))

    def bind(self, **values: object) -> None:
        self.values |= {name: literal(value) for name, value in values.items()}

    def swap(self, **files_by_stage: str) -> None:
        """Fill a stage from another file that gives the same columns."""
        self.swaps |= files_by_stage

    def stage(self, name: str) -> Stage:
        if name in self.stages:
            return self.stages[name]
        return self.filled(text_of(self.swaps.get(name, name)))

    def filled(self, text: str) -> Stage:
        """The stage that a file's text makes with the values bound so far."""
        needs = dict.fromkeys(_STAGE_NAME.findall(_COMMENT.sub("", text)))
        return Stage(Template(text).substitute(self.values).strip(), tuple(needs))

    def chain(self, last: str, stored: Collection[str] = ()) -> dict[str, Stage]:
        """`last` and every stage under it, each after those that it reads.

        It stops at `stored` stages, which are tables already.
        """
        ordered: dict[str, Stage] = {}

        def visit(name: str) -> None:
            if name not in ordered and name not in stored:
                stage = self.stage(name)
                for need in stage.needs:
                    visit(need)
                ordered[name] = stage

        visit(last)
        return ordered

    def statement(
        self,
        last: str,
        translate: Callable[[str], str] = str,
        *,
        shown: bool = False,
        stored: Collection[str] = (),
    ) -> str:
        """One SELECT that gives the rows of `last`: to run or, if `shown`, for users to read."""
        steps = []
        for name, stage in self.chain(last, stored).items():
            sql = (shown and stage.shown) or (stage.sql if stage.native else translate(stage.sql))
            hint = "not materialized " if name in self.inlined else ""
            steps.append(f"{name} as {hint}(\n{_indented(sql)}\n)")
        chained = "with " + ",\n\n".join(steps) + "\n\n" if steps else ""
        return f"{chained}select * from {last}"


def _indented(sql: str) -> str:
    if any("\n" in quoted for quoted in _COMMENT_OR_QUOTED.findall(sql)):
        return sql  # Indenting would change a user's text that spans lines.
    return _LINE_START.sub("    ", sql)
