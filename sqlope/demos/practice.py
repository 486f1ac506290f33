"""A simulated practice study, in which one association is a cause and another is not.

Students who often work on their weakest topic learn more. Students who began strong tend to go
through the items in order, which does little for them.
"""

from pathlib import Path

import numpy as np
import polars as pl

from sqlope.analyses.mochi import mochi
from sqlope.result import Result

TOPICS = ("counting", "fractions", "ratios", "equations", "geometry", "chance")
PER_TOPIC, STUDENTS, STEPS, LISTED = 4, 240, 36, 3
LEARN, GUESS, SLIP = 0.16, 0.15, 0.08


def tables() -> dict[str, pl.DataFrame]:
    generator = np.random.default_rng(5)
    names = np.array([f"{topic}_{n}" for topic in TOPICS for n in range(1, PER_TOPIC + 1)])
    students = np.arange(STUDENTS)
    strength, diligence = generator.random((2, STUDENTS))
    mastered = generator.random((STUDENTS, len(TOPICS))) < 0.15 + 0.6 * strength[:, None]
    pretest = _test(mastered, strength, generator)
    # A running mean of each topic's recent answers: all that the recommender knows.
    form = np.full(mastered.shape, 0.5)
    item = np.zeros(STUDENTS, int)
    steps, lists = [], []
    for step in range(1, STEPS + 1):
        offered = form.argmin(axis=1)[:, None] * PER_TOPIC + np.arange(LISTED)
        if step > 1:
            follows, in_order = generator.random((2, STUDENTS))
            item = np.select(
                [follows < 0.7 * diligence, in_order < 0.8 * strength],
                [offered[students, generator.integers(LISTED, size=STUDENTS)], item + 1],
                # Otherwise they linger on what feels easy.
                form.argmax(axis=1) * PER_TOPIC + generator.integers(PER_TOPIC, size=STUDENTS),
            ) % len(names)
            lists += [
                {"episode": students + 1, "step": step, "rank": rank, "item": names[column]}
                for rank, column in enumerate(offered.T, 1)
            ]
        at = students, item // PER_TOPIC
        correct = generator.random(STUDENTS) < np.where(mastered[at], 1 - SLIP, GUESS)
        mastered[at] |= generator.random(STUDENTS) < LEARN
        form[at] += 0.4 * (correct - form[at])
        steps.append(
            {"episode": students + 1, "step": step, "action": names[item], "correct": correct * 1}
        )
    lengths = generator.integers(STEPS * 2 // 3, STEPS + 1, STUDENTS)
    posttest = _test(mastered, strength, generator)
    return {
        "practice_steps": _frame(steps, lengths),
        "practice_recommendations": _frame(lists, lengths).insert_column(
            0, pl.lit("weakest_topic").alias("policy")
        ),
        "practice_items": pl.DataFrame(
            {
                "item": names,
                "topic": np.repeat(TOPICS, PER_TOPIC),
                "position": np.arange(1, len(names) + 1),
            }
        ),
        "practice_outcomes": pl.DataFrame(
            {"episode": students + 1, "pretest": pretest, "posttest": posttest}
        ),
    }


def _test(mastered: np.ndarray, strength: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """The share right of 50 questions."""
    return generator.binomial(50, 0.1 + 0.5 * mastered.mean(axis=1) + 0.3 * strength) / 50


def _frame(columns: list[dict], lengths: np.ndarray) -> pl.DataFrame:
    """The rows that were logged: a student's last few steps are on paper."""
    rows = pl.concat(map(pl.DataFrame, columns))
    logged = rows["step"].to_numpy() <= lengths[rows["episode"].to_numpy() - 1]
    return rows.filter(logged).sort("episode", "step", maintain_order=True)


def results(folder: Path) -> list[Result]:
    return [
        mochi(
            folder / "practice_steps.csv",
            recommendations=folder / "practice_recommendations.csv",
            policy=["next", "random"],
            items=folder / "practice_items.csv",
            outcomes=folder / "practice_outcomes.csv",
            outcome="posttest",
            pretest="pretest",
            k=LISTED,
        )
    ]
