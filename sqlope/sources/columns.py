"""A source's columns, found by the names that users give them.

The SQL made here is in DuckDB's dialect and is translated for other engines. Not all of those
have `try_cast`, so a pattern guards each cast from text.
"""

from dataclasses import dataclass, field

import polars as pl

from sqlope.engines import Engine
from sqlope.errors import DataError, suggestion
from sqlope.query import Query, Sql, Stage, identifier, literal
from sqlope.sources import headers, spellings
from sqlope.sources.headers import AS_WRITTEN, Narrowed

# Polars has no type for UUIDs and holds them as text. This one instance tells them apart.
UUID = pl.String()

_WHOLE = "^[-+]?[0-9]{1,18}$"
_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_TIME = "^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?Z?)?$"
_NUMBERED = "^[^0-9]+[0-9]{1,18}$"
_CLOCK = "^[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?$"
_FLAGS = {
    1: (*spellings.TRUE_WORDS, "yes", "y", "t", "1", "1.0"),
    0: (*spellings.FALSE_WORDS, "no", "n", "f", "0", "0.0"),
}


@dataclass(frozen=True)
class Columns:
    """Gives SQL that reads a column in the role that it plays.

    With the source's engine and stage, it looks at a column of text before it reads it as
    anything else, and refuses one that it would misread.
    """

    label: str
    schema: pl.Schema
    engine: Engine | None = None
    stage: Stage | None = None
    _answers: dict[str, pl.DataFrame] = field(default_factory=dict, repr=False, compare=False)

    @property
    def names(self) -> list[str]:
        """Every column of the source, whether it was read or not."""
        return list(self.stage.header if isinstance(self.stage, Narrowed) else self.schema)

    def find(self, name: str) -> str | None:
        found = headers.find(name, self.names, self.label)
        if found is not None and found not in self.schema:
            raise LookupError(f"{name!r} was not among the `wanted` columns, so it was not read.")
        return found

    def require(self, name: str, flag: str | None = None) -> str:
        found = self.find(name)
        if found is None:
            mend = f" Name the right one with {flag}." if flag else ""
            raise DataError(
                f"{self.label} has no column {name!r}.{suggestion(name, self.names)}{mend}"
                f" Its columns: {', '.join(self.names)}."
            )
        return found

    def dtype(self, name: str) -> pl.DataType:
        """The type of `key(name)`."""
        if self._as_written(name):
            return pl.String()
        if not self._is_text(name):
            return self._stored(name)
        return UUID if self._is_uuid(name) else pl.String()

    def key(self, name: str, like: pl.DataType | None = None) -> Sql:
        """An id as it stands, or made comparable with a key of type `like`.

        An id that no value of that type could equal, such as `guest` among integers, is null.
        """
        if written := self._as_written(name, like):
            return written
        column, dtype = self._column(name), self._stored(name)
        in_duckdb = self.engine is None or self.engine.dialect == "duckdb"
        if like is UUID:
            if in_duckdb and self._is_uuid(name):
                return column
            text = self._as_text(name)
            return Sql(f"try_cast({text} as uuid)" if in_duckdb else f"lower({text})")
        if like is None:
            # PostgreSQL compares neither an enum nor a UUID with text.
            as_it_is = not self._is_text(name) or (in_duckdb and dtype == pl.String)
            return column if as_it_is else self._as_text(name)
        if _textual(like):
            return self._as_text(name)
        if like == pl.Boolean and dtype != pl.Boolean:
            return Sql(f"({self.flag(name)} = 1)")
        if like.is_numeric() and not (dtype.is_integer() and like.is_integer()):
            return self._as_number(name, like)
        if like.is_temporal() and self._is_text(name):
            return self._as_time(name, "date" if like == pl.Date else "timestamp")
        if like.is_temporal() != dtype.is_temporal():
            raise DataError(
                f"{self.label} has {dtype} in {name!r}, which cannot match the log's {like}."
                " Name another column, or cast it in a SELECT."
            )
        return column

    def order(self, name: str) -> Sql:
        """A value that sorts as the user means it to: '10' comes after '9'."""
        column = self._column(name)
        if not self._is_text(name) or self.engine is None:
            return column
        text = self._trimmed(name)
        digits = f"regexp_replace({text}, '^[^0-9]+', '')"
        readings = {
            _WHOLE: f"try_cast({text} as bigint)",
            _NUMBER: f"try_cast({text} as double)",
            _TIME: self._as_time(name, "timestamp"),
            _CLOCK: f"case when regexp_matches({text}, '^.:') then '0' || {text} else {text} end",
        }
        tests = [*readings, _NUMBERED, "^([0-9A-Za-z]|[^/]*[0-9][^/]*)$"]
        shapes = ", ".join(
            f"min(case when regexp_matches(cell, '{test}') then 1 else 0 end) as fits_{n}"
            for n, test in enumerate(tests)
        )
        *fits, numbered, coded, stems, lengths, odd = self._ask(
            f"select {shapes}, count(distinct regexp_replace(cell, '[0-9]+$', '')) as stems,"
            " count(distinct length(cell)) as lengths,"
            f" min(case when not regexp_matches(cell, '{_NUMBER}') then cell end) as odd"
            f" from (select distinct {text} as cell from ope_source) as cells where cell <> ''"
        ).row(0)
        for fit, (pattern, sql) in zip(fits, readings.items(), strict=True):
            if fit or not lengths:
                return _where_it_matches(text, pattern, sql)
        if numbered and stems == 1:
            return _where_it_matches(text, _NUMBERED, f"try_cast({digits} as bigint)")
        if coded and lengths == 1:
            return self.key(name)
        raise DataError(
            f"{self.label} has text in {name!r} whose order is unclear, such as {odd!r}."
            " Make every value a number, or a time as in 2025-01-31 14:30:00."
        )

    def number(self, name: str) -> Sql:
        """A double; null where the value is missing. Text that is no number is refused."""
        dtype = self._stored(name)
        if dtype == pl.Boolean:
            return Sql(f"cast({self.flag(name)} as double)")
        if dtype.is_numeric() or dtype == pl.Null:
            return Sql(f"cast({self._column(name)} as double)")
        if not self._is_text(name):
            raise DataError(f"{self.label} has {dtype} in {name!r}, where numbers should be.")
        text = self._trimmed(name)
        if odd := self._other_than_numbers(text):
            if {cell.lower() for cell in odd} <= {*_FLAGS[0], *_FLAGS[1]}:
                return Sql(f"coalesce({self._as_number(name)}, {self.flag(name)})")
            # Beside `absent`, 12,5 stays text too, but it is not the cause.
            causes = [cell for cell in odd if not spellings.fitting([cell])] or odd
            raise DataError(
                f"{self.label} has text in {name!r} that is no number, or is written unlike the"
                f" column's other numbers: {', '.join(map(repr, causes[:5]))}. Correct those"
                " cells, or empty them if the value is missing."
            )
        return self._as_number(name)

    def flag(self, name: str) -> Sql:
        """1 or 0; null where the value is neither true nor false."""
        column = self._column(name)
        if self._stored(name) == pl.Boolean:
            return Sql(f"case when {column} then 1 when not {column} then 0 end")
        if self._is_text(name):
            word = f"lower({self._trimmed(name)})"
            either = ("|".join(_FLAGS[n]).replace(".", "[.]") for n in (1, 0))
            yes, no = (f"regexp_matches({word}, '^({words})$')" for words in either)
        else:
            yes, no = (f"{self.number(name)} = {n}" for n in (1, 0))
        return Sql(f"case when {yes} then 1 when {no} then 0 end")

    def _column(self, name: str) -> Sql:
        return identifier(self.require(name))

    def _stored(self, name: str) -> pl.DataType:
        return self.schema[self.require(name)]

    def _is_text(self, name: str) -> bool:
        return _textual(self._stored(name))

    def _as_written(self, name: str, like: pl.DataType | None = None) -> Sql | None:
        """The text of a file's ids that only look like numbers: (3,1) and (3,10), none and 5%."""
        if (kept := self.require(name) + AS_WRITTEN) not in self.schema:
            return None
        text = identifier(kept)
        if like is not None:
            return text if _textual(like) else None
        texts, values, unbracketed = self._ask(
            f"select count(distinct {text}) as texts, count(distinct {self._column(name)}) as ids,"
            f" count(case when {text} not like '(%' then 1 end) as bare from ope_source"
        ).row(0)
        return text if texts > values or not unbracketed else None

    def _is_uuid(self, name: str) -> bool:
        if self.engine is None or self.engine.dialect not in ("duckdb", "postgres"):
            return False
        nothing = f"(select {self._column(name)} from ope_source limit 0)"
        type_of = "pg_typeof" if self.engine.dialect == "postgres" else "typeof"
        kind = self._ask(f"select cast({type_of}({nothing}) as varchar) as kind").item()
        return kind.lower() == "uuid"

    def _trimmed(self, name: str) -> str:
        return f"trim({self._as_text(name)})"

    def _as_text(self, name: str) -> Sql:
        column, dtype = self._column(name), self._stored(name)
        text = f"cast({column} as varchar)"
        if dtype == pl.Boolean:
            return Sql(f"case when {column} then 'true' when not {column} then 'false' end")
        if dtype.is_float() or dtype.is_decimal():
            small = f"case when abs({column}) < 1e18 then {column} end"
            digits = f"cast(cast({small} as bigint) as varchar)"
            return Sql(f"case when {column} = floor({small}) then {digits} else {text} end")
        return Sql(text)

    def _as_number(self, name: str, like: pl.DataType | None = None) -> Sql:
        column, dtype = self._column(name), self._stored(name)
        if dtype == pl.Boolean:
            return self.flag(name)
        if like is not None and like.is_integer():
            # Through text, since a cast would round 7.5 and a double would blur long ids.
            digits = f"regexp_replace({self._trimmed(name)}, '[.]0*$', '')"
            wide = f"try_cast({digits} as decimal(20, 0))"
            narrow = f"cast(case when abs({wide}) <= {2**63 - 1} then {wide} end as bigint)"
            number = wide if like == pl.UInt64 else narrow
            return _where_it_matches(digits, "^[-+]?[0-9]{1,20}$", number)
        kind = "double"
        if like == pl.Float32:
            kind = "real"  # 0.1 in 32 bits is not 0.1 in 64.
        elif isinstance(like, pl.Decimal):
            kind = f"decimal(38, {like.scale})" if like.scale else "decimal(38, 9)"
        if dtype.is_numeric() and dtype != pl.Float32:
            return column if dtype == like else Sql(f"cast({column} as {kind})")
        text = self._trimmed(name)
        return _where_it_matches(text, _NUMBER, f"try_cast({text} as {kind})")

    def _as_time(self, name: str, kind: str) -> Sql:
        text = self._trimmed(name)
        spaced = f"replace(replace({text}, 'T', ' '), 'Z', '')"
        return _where_it_matches(text, _TIME, f"try_cast({spaced} as {kind})")

    def _other_than_numbers(self, text: str) -> list[str]:
        if self.engine is None:
            return []
        missing = ", ".join(literal(word) for word in spellings.NO_MEASUREMENT)
        return self._ask(
            f"select distinct {text} as cell from ope_source"
            f" where not regexp_matches({text}, '{_NUMBER}') and {text} not in ({missing})"
            " order by cell desc limit 200"
        )["cell"].to_list()

    def _ask(self, sql: str) -> pl.DataFrame:
        assert self.engine and self.stage
        if sql not in self._answers:
            query = Query({"ope_source": self.stage})
            query.define("ope_column", sql, ["ope_source"])
            statement = query.statement("ope_column", self.engine.translate)
            self._answers[sql] = self.engine.fetch(statement, "ope_column")
        return self._answers[sql]


def _textual(dtype: pl.DataType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum)


def _where_it_matches(text: str, pattern: str, sql: str) -> Sql:
    return Sql(f"case when regexp_matches({text}, '{pattern}') then {sql} end")
