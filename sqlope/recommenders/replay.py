"""Walk through a log, and note what each policy would have offered before each step."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from sqlope import progress
from sqlope.log import OpenLog
from sqlope.outcomes import join_outcomes
from sqlope.recommenders.cohort import Cohort
from sqlope.recommenders.policies import BUILT_IN, NOTHING, Policy
from sqlope.recommenders.tutor import Tutor
from sqlope.sources import Source
from sqlope.students import folds
from sqlope.students.practice import Practice, read_practice

_FOLDS = 5
_BATCH_CELLS = 1_000_000  # Students times items scored at once; their steps may be 20 times that.


def replay(
    work: OpenLog,
    items: Source,
    policies: Mapping[str, Policy],
    k: int,
    outcomes: pl.DataFrame,
    seed: int,
) -> pl.DataFrame:
    """One entry of each list, which is all that scores need: policy, episode, step, rank, item.

    It is the item that was then worked on, or null for a miss. With no list, rank is null too.
    """
    own = any(policy not in BUILT_IN.values() for policy in policies.values())
    answers = any(policy.needs_answers for policy in policies.values()) or (
        own and work.columns.find(work.log.correct) is not None
    )
    practice = read_practice(work, items, answers)
    tests = join_outcomes(practice.episodes.to_frame(), outcomes).frame
    k = min(k, len(practice.curriculum))
    ranks = {name: np.zeros(len(practice.item), np.int32) for name in policies}
    for name, rows, lists in offers(practice, policies, k, tests, seed):
        taken = lists == practice.item[rows, None]
        missed = np.where(lists[:, 0] == NOTHING, 0, k + 1)
        ranks[name][rows] = np.where(taken.any(axis=1), taken.argmax(axis=1) + 1, missed)
    steps = pl.DataFrame(
        {
            "episode": practice.episodes.gather(practice.student),
            "step": practice.steps,
            "item": practice.curriculum.items.gather(practice.item),
        }
    )
    rank = pl.col("rank")
    return pl.concat(
        steps.with_columns(policy=pl.lit(name), rank=found).with_columns(
            pl.when(rank > 0).then(rank), pl.when(rank <= k).then("item")
        )
        for name, found in ranks.items()
    )


def offers(
    practice: Practice, policies: Mapping[str, Policy], k: int, tests: pl.DataFrame, seed: int
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """A policy's name, some rows of the log and their lists, until all but first steps have one.

    `tests` has the columns episode, outcome and perhaps pretest. A student's tutor is fitted
    on other folds: one fitted on everybody would know their later answers, and their outcome.
    """
    outcome, pretest = (practice.per_student(tests, name) for name in ("outcome", "pretest"))
    fold = folds.deal(practice.units, _FOLDS, seed)
    tutors = [Tutor(practice, others, outcome, pretest, seed) for others, _ in folds.splits(fold)]
    for students in _batches(practice):
        progress.tell("replaying the log")
        longest = practice.lengths[students[0]]
        cohort = Cohort(tutors, fold[students], students, pretest[students], longest, seed)
        for rows in practice.in_step(students):
            cohort.keep(len(rows))
            if cohort.step:
                for name, policy in policies.items():
                    yield name, rows, policy.rank(cohort, k)
            cohort.record(practice.item[rows], practice.answers is None or practice.correct[rows])


def _batches(practice: Practice) -> Iterator[np.ndarray]:
    waiting = practice.longest_first()
    while len(waiting):
        cells = max(len(practice.curriculum), practice.lengths[waiting[0]] // 20)
        size = max(1, _BATCH_CELLS // cells)
        yield waiting[:size]
        waiting = waiting[size:]
