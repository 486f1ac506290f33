"""Macros for estimates, the steps on the way to them, and the checks."""

from collections.abc import Callable
from dataclasses import replace

from sqlope.checks.rules import NO_TRANSFORM, OFF_RATIO, UNORDERED, Check
from sqlope.fast.lanes import Lanes, Route, logarithm
from sqlope.macros.base import (
    REQUIRED,
    Macro,
    add_findings,
    argument,
    each,
    either,
    items,
    nth_column,
    spliced,
    switch,
)
from sqlope.macros.inputs import BAD_TRANSFORM, add_policies, log_checks, log_query
from sqlope.query import Query, Sql, literal

PARAMETERS = {
    "log": REQUIRED,
    "policies": None,
    "transform": None,
    "gamma": 1,
    "target": None,
    "rewards": "original",
    "clip": None,
    "unit": None,
    "forced": None,
    "by": None,
    "unlisted": "error",
    "bandit": False,
}
DEMANDS = {
    "(policies is null) <> (target is null)": "Give either a table of policies or target := COL.",
    "gamma between 0 and 1": "gamma is a discount between 0 and 1.",
    "clip is null or clip > 0": "clip, a cap on the weights, must be above 0.",
    "regexp_full_match(cast(rewards as varchar), '\\[?((original|normalized)(, )?)+\\]?')": (
        "rewards is 'original', 'normalized' or a list of both."
    ),
    "unlisted in ('error', 'logging')": "unlisted is 'error' or 'logging'.",
}
_LANES = 6
_LONGEST_STREAM = 256
BY_ROW = "bandit and unit is null"
_BY_TABLE = "target is null"
_NO_POLICIES = "select '' as policy, 0 as state, 0 as action, 0 as q, 0 as probability where false"
_BAD_TARGET = Check(
    "bad_target",
    "ope_log",
    "forced = 0 and list_bool_or([not coalesce(p >= 0 and p <= 1, false) for p in targets])",
    "A target is no probability from 0 to 1 in {count} row(s).",
    "episode, step, targets",
)


def macros() -> list[Macro]:
    checks = evaluation_checks()
    steps = evaluation()
    unordered = steps.copy()
    unordered.stages |= {stage: steps.stage(file) for stage, file in UNORDERED.items()}
    listing = unordered.copy()
    add_findings(listing, [*checks, OFF_RATIO])
    return [
        Macro("weights", PARAMETERS, steps, "ope_step_weights", checks, DEMANDS),
        Macro("episodes", PARAMETERS, steps, "ope_episode_estimates", checks, DEMANDS),
        Macro("check", PARAMETERS, listing, "ope_findings"),
        _offenders(unordered, [*checks, OFF_RATIO]),
    ]


def evaluation() -> Query:
    """The stages of an evaluation, on the arguments in PARAMETERS."""
    columns, names = each("target", '"'), each("target", "'")
    query = log_query(
        "reward",
        "propensity",
        named=("unit", "forced", "by", "bandit"),
        state=either("policies is null", "0", "state"),
        action=either("policies is null", "0", "action"),
        targets=f"cast([{columns}] as double[])",
        # Plain columns are far quicker to carry than a list. A spare lane follows the log.
        **{
            f"target_{n}": f"cast({nth_column('target', n, 'propensity')} as double)"
            for n in range(1, _LANES + 1)
        },
    )
    add_policies(query, transformed=True)
    query.define("ope_no_policies", _NO_POLICIES)
    switch(
        query, "ope_policies_source", "policies is null", "ope_no_policies", "ope_policies_source"
    )
    query.define(
        "ope_column_candidates",
        "select cast(n as integer) as candidate, policy, cast(null as varchar) as transform,"
        " cast(null as varchar) as kind, cast(null as double) as parameter, 0 as has_q"
        f" from unnest([{names}]) with ordinality as targets(policy, n)",
    )
    query.bind(
        gamma=argument("gamma", "double"),
        clip=argument("clip", "double"),
        original=Sql(f"contains({argument('rewards', 'varchar')}, 'original')"),
        normalized=Sql(f"contains({argument('rewards', 'varchar')}, 'normalized')"),
        follow_unlisted=Sql(f"({argument('unlisted', 'varchar')} = 'logging')"),
        row_fold=0,
        target=Sql("targets[candidate]"),
    )
    switch(query, "ope_candidates", _BY_TABLE, "ope_candidates", "ope_column_candidates")
    switch(query, "ope_ratios", _BY_TABLE, "ope_ratios", "ope_column_ratios")
    for stage in ("episodes", "steps", "products"):
        switch(query, f"ope_{stage}", BY_ROW, f"ope_bandit_{stage}", f"ope_{stage}")
    query.define("ope_no_mixed_episodes", "select 0 as episode, 1 as units, 1 as segments")
    switch(query, "ope_mixed_episodes", "bandit", "ope_no_mixed_episodes", "ope_mixed_episodes")
    return query


def take_fast_path(query: Query) -> None:
    """A macro is planned before it sees the data, so it holds every way, and most get no rows."""
    one_batch = f"len({items('target')}) <= {_LANES}"

    def by_source(of_table: str, of_target: Callable[[str], str]) -> Sql:
        plain, listed = of_target("target_$lane"), of_target(f"targets[batch * {_LANES} + $lane]")
        return spliced(
            f"case when {_BY_TABLE} then {literal(of_table)}"
            f" when {one_batch} then {literal(plain)} else {literal(listed)} end"
        )

    chances = by_source("chance_$lane", str), by_source("log_chance_$lane", logarithm)
    lanes = Lanes(query, _LANES, *chances)
    lanes.routes()
    lanes.define("ope_lanes")
    lanes.define("ope_lane_targets")
    one = replace(
        lanes, count=1, log_chance=either(_BY_TABLE, "log_chance_1", logarithm("target_1"))
    )
    streamed = f"(select if(count(*) = 1, {_LONGEST_STREAM}, 0) from ope_candidates)"
    walked = either("version() like 'v1.%'", streamed, "2000")
    streams = [
        one.streamed(Route("stream", f"length <= {streamed}", n, 2), _LONGEST_STREAM)
        for n in (0, 1)
    ]
    walks = [
        lanes.stepped(Route("walk", f"length > {streamed} and length <= {walked}", n, 2), "walk")
        for n in (0, 1)
    ]
    window = lanes.stepped(Route("long", f"length > {walked}"), "window")
    cells = [
        one.cells("ope_streamed_cells", one.stack("ope_streams", streams)),
        lanes.cells("ope_walked_cells", lanes.stack("ope_walks", [*walks, window])),
    ]
    switch(query, "ope_cells", BY_ROW, "ope_bandit_cells", lanes.stack("ope_fast_cells", cells))


def evaluation_checks() -> list[Check]:
    roles = ("state", "action", "reward", "propensity", "unit", "forced", "segment")
    only_if = {
        "unlisted_state": "unlisted = 'error' and policies is not null",
        "no_policies": "policies is not null",
        "bad_target": "target is not null",
        "action_frequency": "policies is not null",
    }
    return [
        replace(check, where=f"{either(only_if[check.code], 'true', 'false')} and {check.where}")
        if check.code in only_if
        else check
        for check in (
            *log_checks(*roles, "policies", "listed"),
            _BAD_TARGET,
            BAD_TRANSFORM,
            NO_TRANSFORM,
        )
    ]


def _offenders(steps: Query, checks: list[Check]) -> Macro:
    query = steps.copy()
    stages = {check.code: f"ope_offenders_{check.code}" for check in checks}
    for check in checks:
        query.define(stages[check.code], check.offenders, [check.stage])
    query.define(
        "ope_offenders", "select * from " + spliced("'ope_offenders_' || code"), stages.values()
    )
    known = f"code in ({', '.join(map(literal, stages))})"
    demands = {known: f"code is one of {', '.join(stages)}."}
    return Macro("offenders", {"code": REQUIRED, **PARAMETERS}, query, "ope_offenders", (), demands)
