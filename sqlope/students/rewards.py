"""Reward models: from the pre-test and the last knowledge state to the outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np

REGRESSIONS = ("linear", "ridge")
PRETEST_ALONE = "pretest"  # Stands where a student model would be named.
_PENALTIES = np.logspace(-2, 5, 29)


@dataclass(frozen=True, eq=False)
class RewardModel:
    intercept: float
    pretest_weight: float
    knowledge_weights: np.ndarray

    @classmethod
    def fit(
        cls, regression: str, pretest: np.ndarray, knowledge: np.ndarray, outcome: np.ndarray
    ) -> Self:
        """Ridge picks its penalty by leave-one-out error among these same students."""
        from sklearn.linear_model import LinearRegression, RidgeCV

        # Knowledge is in probabilities, which share a scale: standardising each one
        # would blow up those that barely vary. The pre-test alone comes in the user's units.
        spread = pretest.std() if np.ptp(pretest) else 1.0
        model = RidgeCV(_PENALTIES) if regression == "ridge" else LinearRegression()
        model.fit(np.column_stack([pretest / spread, knowledge]).astype(float), outcome)
        return cls(float(model.intercept_), float(model.coef_[0] / spread), model.coef_[1:])

    def predict(self, pretest: np.ndarray, knowledge: np.ndarray) -> np.ndarray:
        return self.intercept + self.pretest_weight * pretest + knowledge @ self.knowledge_weights
