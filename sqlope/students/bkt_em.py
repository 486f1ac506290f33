"""Fit BKT by expectation-maximisation, all topics at once, with no loop over time.

A run is one student's n answers in one topic. Nothing is forgotten, so a run's hidden path is
one number: j, the answers given before mastery. If a of those are right and b wrong, the path's
probability, over that of the same answers from a student who had mastered the topic, is

    j = 0:      prior
    0 < j < n:  (1 - prior) learn / (1 - learn) R^a W^b     R = (1 - learn) guess / (1 - slip)
    j = n:      (1 - prior) / (1 - learn) R^a W^b           W = (1 - learn) (1 - guess) / slip

R^a W^b depends only on the cell (topic, a, b), and there are few cells. So the forward pass is
a fixed sparse matrix times the cells' values, and the backward pass is its transpose. Runs are
cut into pieces, each scaled by its first value, so that no power overflows.
"""

import numpy as np
from scipy.sparse import csr_array

from sqlope.students.practice import Practice

# Rows are prior, learn, guess and slip. With guess and slip under a half, mastery means being
# right more often than not, and a right answer never lowers it.
LOWER = np.full((4, 1), 0.001)
UPPER = np.array([[0.999], [0.999], [0.499], [0.499]])

_PIECE = 32  # Within the bounds, R and W to this power fit a double.
_ROUGH, _FINE = 1e-4, 1e-8  # Gains in log-likelihood an answer at which a climb ends.
_MAX_ROUNDS = 200
_FEW_TOPICS = 32  # Among more, the slower ones are left to climb on alone.


def fit_parameters(practice: Practice, seed: int, starts: int) -> np.ndarray:
    """Prior, learn, guess and slip by topic. A topic with no answers gets the others' mean."""
    runs = Runs.of(practice)
    rng = np.random.default_rng(seed)
    shape = (starts, 4, runs.topics)
    initial = rng.uniform([[0.05], [0.02], [0.05], [0.02]], [[0.9], [0.5], [0.45], [0.3]], shape)
    climbs = [_climb(runs, start, _ROUGH) for start in initial]
    winner = np.argmax([likelihood for _, likelihood in climbs], axis=0)
    best = np.array([fit for fit, _ in climbs])[winner, :, np.arange(runs.topics)].T
    fitted, _ = _climb(runs, best, _FINE)
    seen = runs.right + runs.wrong > 0
    return np.where(seen, fitted, fitted[:, seen].mean(axis=1, keepdims=True))


def _climb(
    runs: "Runs", now: np.ndarray, tolerance: float, rounds: int = _MAX_ROUNDS
) -> tuple[np.ndarray, np.ndarray]:
    """EM, sped up by SQUAREM (Varadhan and Roland, 2008) with a step length for each topic."""
    answers = runs.right + runs.wrong
    likelihood, once = runs.improve(now)
    for left in reversed(range(rounds)):
        likelihood_once, twice = runs.improve(once)
        step, bend = once - now, twice - 2 * once + now
        stride = np.sqrt(_ratio((step**2).sum(0), (bend**2).sum(0), 1.0)).clip(1, 100)
        leap = (now + 2 * stride * step + stride**2 * bend).clip(LOWER, UPPER)
        likelihood_leap, after_leap = runs.improve(leap)
        landed = likelihood_leap >= likelihood_once
        now, once = np.where(landed, leap, once), np.where(landed, after_leap, twice)
        before, likelihood = likelihood, np.maximum(likelihood_leap, likelihood_once)
        slow = likelihood - before > tolerance * answers
        if not slow.any():
            break
        if runs.topics > _FEW_TOPICS and answers[slow].sum() < answers.sum() / 2:
            once[:, slow], likelihood[slow] = _climb(runs.only(slow), now[:, slow], tolerance, left)
            break
    return once, likelihood


class Runs:
    """The answers, sorted by topic and student, laid out once for every EM step."""

    def __init__(
        self, topics: int, topic: np.ndarray, student: np.ndarray, correct: np.ndarray
    ) -> None:
        self.topics, self._answers = topics, (topic, student, correct)
        changes = (topic[1:] != topic[:-1]) | (student[1:] != student[:-1])
        first = np.flatnonzero(np.r_[True, changes])
        end = np.r_[first[1:], len(topic)]
        rights = np.r_[0, np.cumsum(correct)]

        self.run_topic = topic[first].astype(np.intp)
        self.run_right = (rights[end] - rights[first]).astype(float)
        self.run_wrong = end - first - self.run_right
        self.count = np.bincount(self.run_topic, minlength=self.topics)
        self.right = self._total(self.run_topic, self.run_right)
        self.wrong = self._total(self.run_topic, self.run_wrong)

        pieces = -((first - end) // _PIECE)
        self.first_piece = pieces.cumsum() - pieces
        run = self.piece_run = np.repeat(np.arange(len(first)), pieces)
        earlier = (np.arange(len(run)) - self.first_piece[run]) * _PIECE
        bounds = np.r_[first[run] + earlier, len(topic)]
        self.piece_topic = self.run_topic[run]
        self.piece_right = (rights[bounds[:-1]] - rights[first[run]]).astype(float)
        self.piece_wrong = earlier - self.piece_right

        # A cell's key is (topic, answers so far in the piece, right ones among them).
        side = _PIECE + 1
        origin = self.piece_topic * side**2 - bounds[:-1] * side - rights[bounds[:-1]]
        key = np.repeat(origin, np.diff(bounds)) + np.arange(1, len(rights)) * side + rights[1:]
        used = np.zeros(self.topics * side**2, bool)
        used[key] = True
        self.cell_topic, answered, self.cell_right = np.unravel_index(
            np.flatnonzero(used), (self.topics, side, side)
        )
        self.cell_wrong = answered - self.cell_right
        cell = (np.cumsum(used, dtype=np.int32) - 1)[key]
        inner = np.ones(len(key))
        inner[end - 1] = 0  # The path j = n has a term of its own.
        self.paths = csr_array((inner, cell, bounds.astype(np.int32)))
        self.paths_back = self.paths.T

    @classmethod
    def of(cls, practice: Practice) -> "Runs":
        topics = len(practice.curriculum.topics)
        # Narrow integers get NumPy's radix sort.
        topic = practice.curriculum.topic_of.astype(np.min_scalar_type(topics))[practice.item]
        order = np.argsort(topic, kind="stable")
        return cls(topics, topic[order], practice.student[order], practice.correct[order])

    def only(self, chosen: np.ndarray) -> "Runs":
        topic, student, correct = (column[chosen[self._answers[0]]] for column in self._answers)
        return Runs(chosen.sum(), chosen.cumsum()[topic] - 1, student, correct)

    def improve(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's log-likelihood, and the parameters after one EM step."""
        prior, learn, guess, slip = parameters
        log_r = np.log((1 - learn) * guess / (1 - slip))
        log_w = np.log((1 - learn) * (1 - guess) / slip)
        late = (1 - prior) / (1 - learn)
        runs, pieces, cells = self.run_topic, self.piece_topic, self.cell_topic

        cell = np.exp(self.cell_right * log_r[cells] + self.cell_wrong * log_w[cells])
        cell *= (late * learn)[cells]
        log_scale = self.piece_right * log_r[pieces] + self.piece_wrong * log_w[pieces]
        shift = np.zeros(len(runs))
        np.maximum.at(shift, self.piece_run, log_scale)
        scale = np.exp(log_scale - shift[self.piece_run])
        during = self.paths @ cell
        before = prior[runs] * np.exp(-shift)
        never = np.exp(self.run_right * log_r[runs] + self.run_wrong * log_w[runs] - shift)
        never *= late[runs]
        whole = before + never + np.bincount(self.piece_run, scale * during)
        likelihood = self._total(runs, np.log(whole) + shift)
        likelihood += self.right * np.log1p(-slip) + self.wrong * np.log(slip)

        # From here on, each of these is a posterior probability.
        before /= whole
        never /= whole
        scale /= whole[self.piece_run]
        during *= scale
        cell *= self.paths_back @ scale

        def unmastered(in_cell: np.ndarray, in_piece: np.ndarray, in_run: np.ndarray) -> np.ndarray:
            return (
                self._total(cells, cell * in_cell)
                + self._total(pieces, during * in_piece)
                + self._total(runs, never * in_run)
            )

        right = unmastered(self.cell_right, self.piece_right, self.run_right)
        wrong = unmastered(self.cell_wrong, self.piece_wrong, self.run_wrong)
        learned = self._total(cells, cell)
        improved = [
            _ratio(self._total(runs, before), self.count, prior),
            _ratio(learned, right + wrong - self._total(runs, never), learn),
            _ratio(right, right + wrong, guess),
            _ratio(self.wrong - wrong, self.right + self.wrong - right - wrong, slip),
        ]
        return likelihood, np.clip(improved, LOWER, UPPER)

    def _total(self, topic: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Sums by topic, of values that are sorted by it."""
        edges = np.searchsorted(topic, np.arange(self.topics + 1))
        present = edges[1:] > edges[:-1]
        totals = np.zeros(self.topics)
        totals[present] = np.add.reduceat(values, edges[:-1][present])
        return totals


def _ratio(top: np.ndarray, bottom: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    defined = bottom > 1e-14
    return np.where(defined, top / np.where(defined, bottom, 1), otherwise)
