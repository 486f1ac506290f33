"""The policies to judge: a table of Q-values or probabilities, or columns of the log."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from sqlope.bins import adopt_bins
from sqlope.errors import DataError, UsageError, suggestion
from sqlope.log import OpenLog
from sqlope.options import as_list, choice
from sqlope.query import Sql, constant_rows
from sqlope.sources import Source
from sqlope.sources.columns import Columns

_KINDS = ("greedy", "softmax", "proportional", "hardcode")
_NO_NUMBER = "cast(null as double)"


@dataclass(frozen=True)
class Transform:
    """A rule that turns Q-values into probabilities."""

    kind: str
    parameter: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Transform":
        kind, _, written = (part.strip() for part in text.lower().partition(":"))
        if kind not in _KINDS:
            raise UsageError(
                f"{text!r} is no transform.{suggestion(kind, _KINDS)}"
                " Choose greedy, softmax:THETA, proportional or hardcode[:EPSILON]."
            )
        if kind in ("greedy", "proportional"):
            if written:
                raise UsageError(f"The transform {kind} takes no number; write just {kind}.")
            return cls(kind)
        try:
            parameter = float(written or {"hardcode": "0.001"}.get(kind, ""))
        except ValueError:
            parameter = -1
        if kind == "hardcode" and not 0 <= parameter <= 1:
            raise UsageError(f"{text!r}: epsilon lies between 0 and 1, as in hardcode:0.001.")
        if not 0 <= parameter <= 1e100:
            raise UsageError(
                f"{text!r}: softmax needs a theta of 0 or more, as in softmax:0.1."
                " The right one depends on the scale of your rewards."
            )
        return cls(kind, parameter)

    def __str__(self) -> str:
        if self.parameter is None:
            return self.kind
        return f"{self.kind}:{self.parameter!r}".removesuffix(".0")


def add_policies(
    work: OpenLog,
    policies: Source,
    transforms: str | Sequence[str] | None = None,
    unlisted: str = "error",
    wanted: Sequence[str] = (),
) -> Columns:
    """Define `ope_policies` from `ope_policies_source`, whose columns are returned.

    `unlisted` is what happens in a logged state that a policy does not list: an `error`, or it
    follows the `logging` policy. `wanted` names further columns to read.
    """
    parsed = as_list([Transform.parse(text) for text in as_list(transforms)])
    follow = choice("--unlisted", unlisted, ("error", "logging")) == "logging"
    states = work.log.states
    known = ["policy", *states.values(), "action", work.log.action, "q", "probability", *wanted]
    found = work.add_source("ope_policies", policies, "policies table", known)
    scores = {name: found.find(name) for name in ("q", "probability")}
    if not any(scores.values()):
        raise DataError(
            f"{found.label} needs a column 'q' or 'probability'. It has {', '.join(found.names)}."
        )

    work.use("action")
    action = found.require(found.find(work.log.action) or "action")
    if work.log.state == "state" and not work.columns.find("state") and not found.find("state"):
        keys, states = {"state_1": "0"}, {}  # The policy is the same everywhere.
    else:
        work.use("state")
        keys = _state_keys(work, found)
    name = found.key("policy", like=pl.String()) if found.find("policy") else "'policy'"
    written = [name, *(found.key(column) for column in (action, *states.values()))]
    work.select(
        "ope_policies",
        {
            "policy": name,
            **keys,
            "action": found.key(action, like=work.columns.dtype(work.log.action)),
            **{key: found.number(name) if name else _NO_NUMBER for key, name in scores.items()},
            "unnamed": _any_null(written),
            "unmet": _any_null(list(keys.values())),
        },
    )
    rows = [(str(each), each.kind, each.parameter) for each in parsed]
    columns = {"transform": "varchar", "kind": "varchar", "parameter": "double"}
    work.query.define("ope_transforms", constant_rows(columns, rows))
    work.query.bind(follow_unlisted=follow)
    work.roles |= {"policies"} if follow else {"policies", "listed"}
    return found


def add_targets(work: OpenLog, targets: Sequence[str]) -> None:
    """Make a candidate of each column that holds a policy's probability of the logged action."""
    names = as_list([work.columns.require(name, "--target") for name in targets])
    keys = {f"target_{n}": name for n, name in enumerate(names, 1)}
    work.names |= keys
    work.roles.add("targets")
    work.use(**{key: work.columns.number(name) for key, name in keys.items()})
    # These only sharpen the checks here, so a log may lack them.
    for role, columns in {"action": {"action": work.log.action}, "state": work.log.states}.items():
        if role not in work.roles:
            present = all(map(work.columns.find, columns.values()))
            if not present and getattr(work.log, role) != role:
                work.use(role)  # Named by the user, so this says what is wrong.
            work.use(**{k: work.columns.key(n) if present else "0" for k, n in columns.items()})
            work.names |= columns if present else {}
    branches = " ".join(f"when {n} then {key}" for n, key in enumerate(keys, 1))
    work.query.bind(target=Sql(f"case candidate {branches} end"))
    work.query.swap(ope_ratios="ope_column_ratios")
    rows = [(n, name, None) for n, name in enumerate(names, 1)]
    columns = {"candidate": "integer", "policy": "varchar", "transform": "varchar"}
    work.query.define("ope_candidates", constant_rows(columns, rows))


def _state_keys(work: OpenLog, found: Columns) -> dict[str, str]:
    unbinned = dict(work.selected)
    adopt_bins(work, "ope_policies_source", found)
    return {
        key: found.key(
            found.require(name, "--state, in both tables"),
            like=work.columns.dtype(name) if work.selected[key] == unbinned[key] else pl.String(),
        )
        for key, name in work.log.states.items()
    }


def _any_null(columns: Sequence[str]) -> str:
    return f"case when {' or '.join(f'{sql} is null' for sql in columns)} then 1 else 0 end"
