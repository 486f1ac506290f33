"""Guardrails: further rewards that can veto a policy. Each is an evaluation of its own."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

from sqlope.evaluation.verdicts import size_of_lift
from sqlope.log import OpenLog
from sqlope.options import as_list
from sqlope.query import literal
from sqlope.workspace import Workspace


@dataclass(frozen=True)
class Guardrail:
    """A further reward that a policy must not harm: `COLUMN[:lower][:MARGIN]`."""

    column: str
    direction: int = 1  # -1 where lower is better.
    margin: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Guardrail":
        rest, colon, last = text.rpartition(":")
        try:
            margin = size_of_lift(float(last), "A guardrail's margin") if colon else None
        except ValueError:
            margin = None
        named = text if margin is None else rest
        return cls(named.removesuffix(":lower"), -1 if named.endswith(":lower") else 1, margin)

    def lifts(self, statement: str) -> str:
        """Its rows of `ope_guardrail_lifts`, from a statement that gives its `ope_lifts`."""
        return (
            f"select *, {literal(self.column)} as guardrail,"
            f" cast({literal(self.margin)} as double) as margin, {self.direction} as direction"
            f" from {statement}"
        )


def twins(work: OpenLog, texts: str | Sequence[str] | None) -> dict[str, tuple[Guardrail, OpenLog]]:
    """By stage, each guardrail with a twin of the unused workspace that has it as the reward."""
    paired = {}
    for n, text in enumerate(as_list(texts), 1):
        guardrail, twin = Guardrail.parse(text), copy(work)
        twin.log = replace(work.log, reward=work.columns.require(guardrail.column, "--guardrail"))
        twin.query = work.query.copy()
        twin.roles, twin.names = set(work.roles), dict(work.names)
        twin.selected, twin.kept = dict(work.selected), dict(work.kept)
        paired[f"ope_lifts_{n}"] = guardrail, twin
    return paired


def stack_lifts(work: Workspace, guardrails: Mapping[str, tuple[Guardrail, OpenLog]]) -> None:
    if guardrails:
        lifts = (guardrail.lifts(stage) for stage, (guardrail, _) in guardrails.items())
        work.query.define("ope_guardrail_lifts", "\nunion all\n".join(lifts), guardrails)
