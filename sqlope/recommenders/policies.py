"""The MOCHI paper's policies, and users' own. Each ranks items for a whole cohort at once."""

import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from sqlope.errors import SqlopeError, UsageError, suggestion
from sqlope.recommenders.cohort import Cohort

NOTHING = -1  # Pads a list that is shorter than k.
MASTERED = 0.95


@dataclass(frozen=True)
class Policy:
    rank: Callable[[Cohort, int], np.ndarray]  # k items a student; fewer are a prefix of more.
    needs_answers: bool = False


Recommender: TypeAlias = Callable[[Cohort], np.ndarray]
_Choice: TypeAlias = str | Recommender | Mapping[str, Recommender | Policy]
PolicyOption: TypeAlias = _Choice | Sequence[_Choice]


def _random(cohort: Cohort, k: int) -> np.ndarray:
    lists = (cohort.uniform(k) * (len(cohort.curriculum) - np.arange(k))).astype(int)
    # Each draw is a place among the items still left. Undo the removals, last first.
    for rank in reversed(range(k - 1)):
        lists[:, rank + 1 :] += lists[:, rank + 1 :] >= lists[:, [rank]]
    return lists


def _next(cohort: Cohort, k: int) -> np.ndarray:
    current = cohort.items[:, -1] if cohort.step else np.full(len(cohort), -1)
    last = len(cohort.curriculum) - 1
    return np.where(current[:, None] == last, last - np.arange(k), _onward(cohort, current + 1, k))


def _instructseq(cohort: Cohort, k: int) -> np.ndarray:
    if not cohort.step:
        return _next(cohort, k)
    again = _onward(cohort, cohort.items[:, -1], k)
    return np.where(cohort.correct[:, -1:], _next(cohort, k), again)


def _onward(cohort: Cohort, first: np.ndarray, k: int) -> np.ndarray:
    lists = first[:, None] + np.arange(k)
    return np.where(lists < len(cohort.curriculum), lists, NOTHING)


def _by_topic(score: Recommender) -> Policy:
    def rank(cohort: Cohort, k: int) -> np.ndarray:
        # A topic's items tie, so only its first k can be offered.
        items = np.flatnonzero(cohort.curriculum.place_in_topic < k)
        return items[_top(np.take(score(cohort), cohort.curriculum.topic_of[items], axis=1), k)]

    return Policy(rank, needs_answers=True)


def _top(scores: np.ndarray, k: int) -> np.ndarray:
    """The k best columns of each row, ties to the earlier. Overwrites `scores`."""
    rows = np.arange(len(scores))
    lists = np.empty((len(scores), k), int)
    for rank in range(k):
        best = scores.argmax(axis=1)
        lists[:, rank] = np.where(scores[rows, best] > -np.inf, best, NOTHING)
        scores[rows, best] = -np.inf
    return lists


BUILT_IN = {
    "random": Policy(_random),
    "next": Policy(_next),
    "instructseq": Policy(_instructseq, needs_answers=True),
    "mastery": _by_topic(lambda cohort: np.maximum(0, MASTERED - cohort.mastery)),
    "highprobcorr": _by_topic(lambda cohort: cohort.chance),
    "myopic": _by_topic(lambda cohort: cohort.gain),
}


def resolve(option: PolicyOption) -> dict[str, Policy]:
    """Policies by name, from built-in names, "file.py:function", functions or mappings."""
    several = isinstance(option, Sequence) and not isinstance(option, str)
    chosen: dict[str, Recommender | Policy] = {}
    for choice in option if several else [option]:  # type: ignore[union-attr]
        for name, policy in _named(choice).items():  # type: ignore[arg-type]
            if chosen.setdefault(name, policy) is not policy:
                raise UsageError(f"Two policies are named {name!r}. Rename one.")
    return {name: p if isinstance(p, Policy) else _own(name, p) for name, p in chosen.items()}


def _named(choice: _Choice) -> Mapping[str, Recommender | Policy]:
    if isinstance(choice, Mapping):
        return choice
    if callable(choice):
        return {getattr(choice, "__name__", type(choice).__name__): choice}
    if choice in BUILT_IN:
        return {choice: BUILT_IN[choice]}
    file, _, name = str(choice).rpartition(":")
    if not file.endswith(".py"):
        raise UsageError(
            f"There is no policy {choice!r}.{suggestion(str(choice), BUILT_IN)} Choose from"
            f" {', '.join(BUILT_IN)}, or name a function of your own as FILE.py:FUNCTION."
        )
    if not Path(file).is_file():
        raise UsageError(f"There is no file {file!r}, for the policy {choice!r}. Check its path.")
    try:
        defined = runpy.run_path(file)
    except Exception as error:
        raise UsageError(f"The policy file {file} failed to run: {error!r}") from error
    if not callable(defined.get(name)):
        raise UsageError(f"{file} defines no function {name!r}.{suggestion(name, defined)}")
    return {name: defined[name]}


def _own(name: str, recommender: Recommender) -> Policy:
    def rank(cohort: Cohort, k: int) -> np.ndarray:
        try:
            scores = np.asarray(recommender(cohort), dtype=float)
        except SqlopeError:
            raise
        except Exception as error:
            raise UsageError(
                f"The policy {name!r} failed after {cohort.step} attempts: {error!r}"
            ) from error
        shape = len(cohort), len(cohort.curriculum)
        if scores.shape not in (shape, shape[1:]):
            raise UsageError(
                f"The policy {name!r} returned shape {scores.shape}. Return a score for each"
                f" student and item, shape {shape}, or for each item, shape {shape[1:]}."
            )
        scores = np.broadcast_to(scores, shape)
        return _top(np.where(np.isnan(scores), -np.inf, scores), k)

    return Policy(rank)
