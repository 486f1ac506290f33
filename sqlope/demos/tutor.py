"""A simulated tutor whose policies' true values are known exactly.

At each step it gives a student a worked example or a problem, by the toss of a coin. Examples help
those who struggle, and problems those who are fluent. The reward is points gained.
"""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from sqlope.analyses.evaluate import evaluate
from sqlope.log import Log
from sqlope.result import Result
from sqlope.simulation import World, policy_table

STUDENTS, SEED = 3000, 1
THETA, GAMMA = 0.1, 0.9
FIRST_DAY, DAYS = date(2026, 3, 1), 30
STATES = ["struggling", "learning", "fluent"]
ACTIONS = ["example", "problem"]

WORLD = World(
    start=np.array([0.5, 0.35, 0.15]),
    moves=np.array(
        [
            [[0.55, 0.45, 0.0], [0.85, 0.15, 0.0]],
            [[0.05, 0.75, 0.2], [0.10, 0.60, 0.3]],
            [[0.0, 0.15, 0.85], [0.0, 0.05, 0.95]],
        ]
    ),
    rewards=np.array([[4.0, 0.0], [3.5, 4.0], [2.0, 7.0]]),
    logging=np.full((3, 2), 0.5),
    horizon=8,
    stop=0.05,
    spread=3.0,
)
Q_VALUES = {
    "adaptive": np.array([[30.0, 20.0], [30.0, 32.0], [30.0, 40.0]]),
    "more_examples": np.array([[31.0, 29.0], [32.0, 29.0], [32.0, 30.0]]),
    "more_problems": np.array([[20.0, 30.0], [29.0, 30.0], [32.0, 33.0]]),
    # So far from a coin toss that the log holds almost no student whom it would have taught.
    "drill": np.array([[0.0, 60.0], [0.0, 60.0], [0.0, 60.0]]),
}


def probabilities(policy: str) -> np.ndarray:
    """The softmax, apart from the SQL's own, so that the truth is an independent check."""
    odds = np.exp(THETA * Q_VALUES[policy])
    return odds / odds.sum(axis=1, keepdims=True)


def _named(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        pl.col("state").replace_strict(dict(enumerate(STATES))),
        pl.col("action").replace_strict(dict(enumerate(ACTIONS))),
    )


def tables() -> dict[str, pl.DataFrame]:
    log = WORLD.sample(STUDENTS, SEED).sort("episode", "step")
    episode = pl.col("episode")
    steps = log.drop("unit").with_columns(
        episode + 1,
        pl.col("reward").round(2),
        school=pl.when(episode % 2 == 0).then(pl.lit("north")).otherwise(pl.lit("south")),
        day=FIRST_DAY + pl.duration(days=episode * DAYS // STUDENTS),
        target=probabilities("adaptive")[log["state"].to_numpy(), log["action"].to_numpy()],
    )
    return {"steps": _named(steps), "policies": _named(policy_table(Q_VALUES, "q"))}


def results(folder: Path) -> list[Result]:
    """The evaluation, with the table `truth` put first."""
    found = evaluate(
        Log(folder / "steps.csv"),
        policies=folder / "policies.csv",
        transform=f"softmax:{THETA}",
        gamma=GAMMA,
    )
    values = {policy: WORLD.value(probabilities(policy), GAMMA) for policy in Q_VALUES}
    logging = WORLD.value(WORLD.logging, GAMMA)
    true_value = pl.col("policy").replace_strict(values, default=logging)
    logged = found["logging"].with_columns(
        policy=pl.lit("logging"), estimator=pl.lit(found.settings["estimator"])
    )
    truth = (
        pl.concat([found["estimates"], logged], how="diagonal_relaxed")
        .select("segment", "policy", "transform", "estimator", "value", "lower", "upper")
        .with_columns(truth=true_value)
        .with_columns(
            true_lift=pl.col("truth") - logging,
            covered=pl.col("truth").is_between("lower", "upper"),
        )
    )
    return [Result("demo", {"truth": truth, **found.tables}, found.sql, found.settings)]
