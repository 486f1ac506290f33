"""The stages through which a macro reads its log and its policies."""

from sqlope.checks.rules import COUNTED, Check, checks_for
from sqlope.log import INPUT_STAGES
from sqlope.macros.base import argument, column, either, rows_of
from sqlope.query import Query, Sql
from sqlope.workspace import selection

_ROLES = {
    "state": "state",
    "action": "action",
    "reward": "cast(reward as double)",
    "propensity": "cast(propensity as double)",
    "correct": "cast(correct as double)",
}
TEXT_STEPS = Check(
    "text_step",
    "ope_log",
    "typeof(step) = 'VARCHAR'",
    "Column 'step' is text, in which '10' sorts before '9'. Cast it to a number or a timestamp.",
    "episode, step",
)
BAD_TRANSFORM = Check(
    "bad_transform",
    "ope_transforms",
    "not is_valid",
    "{count} transform(s) are none of greedy, softmax:THETA, proportional, hardcode[:EPSILON].",
    "transform",
)


def log_query(*roles: str, named: tuple[str, ...] = (), **extra: str) -> Query:
    """A query whose `ope_log` has these roles' columns, from the argument `log`.

    `named` lists those of the arguments `unit`, `forced`, `by` and `bandit` that the macro takes.
    """
    columns = {"episode": "episode", "step": "step", "unit": "episode", "segment": "''"}
    columns["forced"] = "0"
    if "unit" in named:
        columns["unit"] = column("unit", "episode")
    if "forced" in named:
        flag = f"try_cast({column('forced', '0')} as boolean)"
        columns["forced"] = f"cast({flag} as integer)"
    if "by" in named:
        text = f"nullif(cast({column('by')} as varchar), '')"
        columns["segment"] = f"""coalesce({text}, {either('"by" is null', "''", "'(empty)'")})"""
    columns |= {role: _ROLES[role] for role in roles} | extra
    query = Query(swaps=dict(COUNTED), inlined=INPUT_STAGES)
    others = "columns(lambda c: lower(c) not in ('episode', 'step'))"
    numbered = either("bandit", f"{others}, row_number() over () as episode, 1 as step", "*")
    query.define("ope_log_source", rows_of("log", numbered if "bandit" in named else "*"))
    query.define("ope_log", selection(columns, "ope_log_source"), ["ope_log_source"])
    query.bind(
        state=Sql("state"),
        seek_runs=True,
        own_unit=either("unit is null", "episode", "unit") if "unit" in named else Sql("episode"),
        own_segment=either('"by" is null', "''", "segment") if "by" in named else "",
    )
    return query


def add_policies(query: Query, transformed: bool = False) -> None:
    """Define `ope_policies` from the argument `policies`, and its transforms from `transform`."""
    query.define("ope_policies_source", rows_of("policies", q="double", probability="double"))
    columns = {
        "policy": "cast(policy as varchar)",
        "state": "state",
        "action": "action",
        "q": "cast(q as double)",
        "probability": "cast(probability as double)",
        "unnamed": "cast(policy is null or state is null or action is null as integer)",
        "unmet": "0",
    }
    query.define("ope_policies", selection(columns, "ope_policies_source"), ["ope_policies_source"])
    query.swap(ope_transforms="ope_transform_options")
    query.bind(transform=argument("transform", "varchar") if transformed else "")
    query.bind(follow_unlisted=False)


def log_checks(*roles: str) -> list[Check]:
    """The checks that Python makes on these roles. Add `policies` and `listed` for policies."""
    used = ("episode", "step", *roles)
    names = {role: role for role in used if role not in ("policies", "listed")}
    return [TEXT_STEPS, *checks_for(used, names)]
