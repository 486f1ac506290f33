"""Turn a chain of stages into a macro.

A macro's parameter would replace every column of the same name, such as `transform`. So its
body is text, run by `query()`, and arguments enter only where they are spliced in, quoted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlope.checks.rules import Check, counting
from sqlope.query import Query, Sql, identifier, literal

REQUIRED = Sql("required")
_SPLICE = "\x00"


def spliced(expression: str) -> Sql:
    """SQL text that is worked out from the arguments when the macro is called."""
    return Sql(f"{_SPLICE}{expression}{_SPLICE}")


def quoted(text: str, mark: str = "'") -> str:
    """An expression that puts the text of another expression in quotation marks."""
    single, double = literal(mark), literal(mark * 2)
    return f"{single} || replace({text}, {single}, {double}) || {single}"


def argument(name: str, kind: str) -> Sql:
    """An argument as a constant of this SQL type."""
    text = quoted(f"cast({identifier(name)} as varchar)")
    constant = spliced(f"coalesce({text}, 'null')")
    return Sql(f"cast({constant} as {kind})")


def column(name: str, otherwise: str = "null") -> Sql:
    """The column that an argument names; `otherwise` where the argument is null."""
    named = quoted(identifier(name), '"')
    return spliced(f"coalesce({named}, {literal(otherwise)})")


def items(name: str) -> str:
    """An expression for an argument that is one text or a list, as a list."""
    text = f"cast({identifier(name)} as varchar)"
    is_list = f"typeof({identifier(name)}) like '%[]'"
    return f"(case when {is_list} then cast({text} as varchar[]) else [{text}] end)"


def each(name: str, mark: str) -> Sql:
    """Such an argument as a comma list, in these quotation marks."""
    listed = f"array_to_string([{quoted('item', mark)} for item in {items(name)}], ', ')"
    return spliced(f"coalesce({listed}, 'null')")


def nth_column(name: str, n: int, otherwise: str) -> Sql:
    """The column that such an argument names in this place, from 1."""
    named = quoted(f"{items(name)}[{n}]", '"')
    return spliced(f"coalesce({named}, {literal(otherwise)})")


def either(condition: str, if_true: str, if_false: str) -> Sql:
    """One of two pieces of SQL, by a condition on the arguments."""
    return spliced(f"case when {condition} then {literal(if_true)} else {literal(if_false)} end")


def rows_of(name: str, selected: str = "*", /, **optional: str) -> str:
    """The table that an argument names, with a null column for each `optional` that it lacks."""
    rows = f"select {selected} from query_table({argument(name, 'varchar')})"
    nulls = ", ".join(f"cast(null as {kind}) as {key}" for key, kind in optional.items())
    return f"{rows}\nunion all by name\nselect {nulls} where false" if optional else rows


def switch(query: Query, stage: str, condition: str, if_true: str, if_false: str) -> None:
    """Fill a stage from one of two others, by a condition on the arguments.

    One of the two may be the stage's own file. DuckDB never looks at the one not chosen.
    """
    if stage in (if_true, if_false):
        own = f"{stage}_as_usual"
        if stage in query.stages:
            query.stages[own] = query.stages[stage]
        else:
            query.swaps[own] = query.swaps.get(stage, stage)
        if_true, if_false = (own if name == stage else name for name in (if_true, if_false))
    chosen = either(condition, if_true, if_false)
    query.define(stage, f"select * from {chosen}", [if_true, if_false])
    query.inlined += (stage,)


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: Mapping[str, object]  # Each one's default, or REQUIRED.
    query: Query
    stage: str
    checks: Sequence[Check] = ()  # An error among these stops the call.
    demands: Mapping[str, str] = field(default_factory=dict)  # Condition on arguments: message.

    def definition(self) -> str:
        query = self.query.copy()
        errors = [check for check in self.checks if check.severity == "error"]
        if errors:
            _guard(query, self.stage, errors)
        pieces = query.statement("ope_guarded" if errors else self.stage).split(_SPLICE)
        body = ",\n".join(
            f"$ope${text}$ope$" if n % 2 == 0 else text for n, text in enumerate(pieces)
        )
        refusals = "".join(
            f"when not coalesce({condition}, false) then error({literal(message)})\n"
            for condition, message in self.demands.items()
        )
        text = f"case {refusals}else concat({body}) end" if refusals else f"concat({body})"
        parameters = ", ".join(
            identifier(name) + ("" if default is REQUIRED else f" := {literal(default)}")
            for name, default in self.parameters.items()
        )
        head = f"create or replace macro ope.{identifier(self.name)}({parameters})"
        return f"{head} as table\nselect * from query({text})"


def add_findings(query: Query, checks: Sequence[Check]) -> None:
    """Define `ope_findings`: the code, severity, count and message of each failed check."""
    query.define("ope_check_counts", counting(checks), [check.stage for check in checks])
    rows = ",\n    ".join(
        f"({literal(check.code)}, {literal(check.severity)}, count_{n}, {literal(check.message)})"
        for n, check in enumerate(checks)
    )
    query.define(
        "ope_findings",
        "select code, severity, count, replace(text, '{count}', cast(count as varchar)) as message"
        f"\nfrom ope_check_counts, (values\n    {rows}\n) as checks(code, severity, count, text)"
        "\nwhere count > 0",
        ["ope_check_counts"],
    )


def _guard(query: Query, stage: str, errors: Sequence[Check]) -> None:
    add_findings(query, errors)
    told = "'sqlope: ' || string_agg(message, chr(10)) || ' See ope.check and ope.offenders.'"
    refusal = f"select case when count(*) > 0 then error({told}) end as failed from ope_findings"
    query.define("ope_refusal", refusal, ["ope_findings"])
    # A caller's filter can prune the first branch, and a stage with no rows skips the second.
    query.define(
        "ope_guarded",
        "select * exclude (failed) from (\n    from ope_refusal where failed is not null"
        f"\n    union all by name\n    from {stage} where (from ope_refusal) is null\n)",
        ["ope_refusal", stage],
    )
