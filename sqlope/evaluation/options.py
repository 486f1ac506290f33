"""The options of `evaluate`, and which of them go together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlope.errors import UsageError
from sqlope.evaluation import propensities
from sqlope.evaluation.guardrails import Guardrail
from sqlope.evaluation.verdicts import MODELLED, deciding
from sqlope.options import as_list
from sqlope.sources import Source


@dataclass(frozen=True)
class Options:
    target: str | Sequence[str] | None
    policies: Source
    transform: str | Sequence[str] | None
    gamma: float
    by: str | None
    rewards: str | Sequence[str]
    clip: float | None
    unlisted: str
    outcomes: Source
    outcome: str | None
    missing_outcome: str
    predictions: Source
    estimate_propensity: bool
    feature: str | Sequence[str] | None
    estimator: str | None
    baseline: str | None
    margin: float
    guardrail: str | Sequence[str] | None
    sequential: bool

    def __post_init__(self) -> None:
        if bool(self.target) == (self.policies is not None):
            raise UsageError("Name the policies to judge with either --target or --policies.")
        if self.target and self.transform:
            raise UsageError(
                "--transform is for Q-values in --policies; --target holds probabilities."
            )
        if (self.outcomes is None) != (self.outcome is None):
            raise UsageError("A delayed reward needs both --outcomes (the table) and --outcome.")
        if self.feature and not self.estimate_propensity:
            raise UsageError("--feature is for the model of --estimate-propensity; add that.")

    @property
    def deciding(self) -> str:
        return deciding(self.estimator, self.predictions is not None)

    @property
    def propensities(self) -> str:
        return propensities.kind(self.estimate_propensity, as_list(self.feature))

    @property
    def for_guardrail(self) -> "Options":
        """The outcome and the predictions are of the main reward alone."""
        return replace(
            self,
            rewards="original",
            outcomes=None,
            outcome=None,
            predictions=None,
            estimator=None if self.estimator in MODELLED else self.estimator,
        )


def columns_named(options: Mapping[str, Any]) -> list[str]:
    """The log's columns that these options of `evaluate` name."""
    guarded = [Guardrail.parse(text).column for text in as_list(options.get("guardrail"))]
    return [
        *(n for key in ("target", "by", "feature") for n in as_list(options.get(key))),
        *guarded,
    ]
