"""A simulated study of 450 students, with one effective policy among four.

A tutor picks a worked example or a problem at random. An example helps a student who is weak at
the skill in hand, and a problem one who is strong, more so at higher levels. Pace, hints and time
of day have no bearing, so only the policy that looks at mastery can be effective.
"""

from pathlib import Path

import numpy as np
import polars as pl

from sqlope.analyses.align import align
from sqlope.analyses.critical import critical
from sqlope.analyses.induce import induce
from sqlope.log import Log
from sqlope.result import Result
from sqlope.sources import Source

STUDENTS, LEVELS = 450, 6
STATE = ["level", "mastery", "seconds", "hints", "daytime"]
FEATURES = {f"by_{name}": ["level", name] for name in STATE[1:]}


def simulate(seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tutor's log, and each student's post-test."""
    random = np.random.default_rng(seed)
    tasks = random.integers(3, 5, STUDENTS * LEVELS)
    student, level = np.divmod(np.repeat(np.arange(tasks.size), tasks), LEVELS)
    rows = student.size
    # A fixed rule ends each level with a problem, which tests and does not teach.
    forced = np.isin(np.arange(rows), tasks.cumsum() - 1)
    is_problem = forced | (random.random(rows) < 0.5)
    is_strong = random.random(rows) < 0.5
    gain = np.where(is_problem == is_strong, 1, -1) * (level + 1) * ~forced
    steps = pl.DataFrame(
        {
            "episode": student + 1,
            "level": level + 1,
            "mastery": np.where(is_strong, "strong", "weak"),
            "seconds": random.lognormal(4, 0.5, rows).round(1),
            "hints": random.choice(3, rows, p=[0.5, 0.3, 0.2]),
            "daytime": random.choice(["day", "evening"], tasks.size).repeat(tasks),
            "action": np.where(is_problem, "problem", "example"),
            "propensity": np.where(forced, 1, 0.5),
            "forced": forced.astype(int),
            "reward": (gain + random.normal(0, 6, rows)).round(1),
        }
    ).insert_column(1, (pl.int_range(pl.len()).over("episode") + 1).alias("step"))
    posttest = 70 + 0.4 * np.bincount(student, gain) + random.normal(0, 11, STUDENTS)
    outcomes = {"episode": np.arange(STUDENTS) + 1, "posttest": posttest.clip(0, 100).round()}
    return steps, pl.DataFrame(outcomes)


def part(steps: Source, split: str) -> Log:
    return Log(steps, state=STATE, forced="forced", split=split)


def induced(steps: Source) -> Result:
    return induce(part(steps, "train"), features=FEATURES, bins={"seconds": 3})


def tables() -> dict[str, pl.DataFrame]:
    steps, outcomes = simulate()
    return {
        "study_steps": steps,
        "study_outcomes": outcomes,
        "study_policies": induced(steps)["policies"],
    }


def results(folder: Path) -> list[Result]:
    steps, outcomes = folder / "study_steps.csv", folder / "study_outcomes.csv"
    policies, held_out = folder / "study_policies.csv", part(steps, "test")
    return [
        induced(steps),
        align(held_out, policies=policies, outcomes=outcomes, outcome="posttest"),
        critical(held_out, policies=policies, outcomes=outcomes, outcome="posttest"),
    ]
