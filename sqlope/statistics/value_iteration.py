"""Solve a Markov decision process that was counted from a log.

Only logged pairs of state and action ("choices") are stored, so memory follows the log.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TOLERANCE = 1e-13
_MAX_SWEEPS = 100_000
_MAX_MULTIPLICATIONS = 50_000_000_000
# Past both of these, the sweeps go on only while their pace promises an end within the budget.
_PATIENT_SWEEPS, _PATIENT_MULTIPLICATIONS = 1000, 1_000_000_000


class NoConvergence(ArithmeticError):
    """The values were still moving when the budget of sweeps ran out."""


@dataclass(frozen=True)
class Process:
    state_of: np.ndarray  # By choice, ascending.
    times: np.ndarray  # By choice: how often it was logged.
    rewards: np.ndarray  # By choice: their mean.
    reward_variances: np.ndarray
    moves: "csr_array"  # P(next state | choice). What a row lacks of 1 ends the episode.
    can_stay: np.ndarray  # By state: it also has a self-loop of reward 0.

    def state_values(self, q: np.ndarray) -> np.ndarray:
        """V(s): the best Q in each state, or 0 if staying is possible and better."""
        best = np.maximum.reduceat(q, self._firsts)
        return np.maximum(best, 0, out=best, where=self.can_stay)

    @cached_property
    def stages(self) -> int:
        """The number of groups of states that reach each other: a bound on a loopless path."""
        from scipy.sparse import coo_array, csgraph

        moves, size = self.moves.tocoo(), self.can_stay.size
        graph = coo_array((moves.data, (self.state_of[moves.row], moves.col)), (size, size))
        return csgraph.connected_components(graph, connection="strong", return_labels=False)

    @cached_property
    def _firsts(self) -> np.ndarray:
        return np.searchsorted(self.state_of, np.arange(self.can_stay.size))


@dataclass(frozen=True)
class Solution:
    q: np.ndarray  # By choice.
    v: np.ndarray  # By state.
    best: np.ndarray  # By state: its first best choice, or -1 where staying is better.


def solve(process: Process, gamma: float) -> Solution:
    """Iterate Q(s, a) = R(s, a) + gamma sum P(s' | s, a) max Q(s', a') to convergence."""
    states = process.can_stay.size

    def q_of(v: np.ndarray) -> np.ndarray:
        return process.rewards + gamma * (process.moves @ v)

    q = q_of(
        _fixed_point(lambda v: process.state_values(q_of(v)), process, process.moves.nnz, gamma)
    )
    v = process.state_values(q)
    best = np.full(states, -1)
    winners = np.flatnonzero(q == v[process.state_of])
    won, first_winner = np.unique(process.state_of[winners], return_index=True)
    best[won] = winners[first_winner]
    return Solution(q, v, best)


def occupancy(process: Process, best: np.ndarray, start: np.ndarray, gamma: float) -> np.ndarray:
    """Expected discounted visits to each state under the best choices: d = start + gamma P'd."""
    inflow = process.moves[best].T
    moving = best >= 0
    return _fixed_point(
        lambda d: start + gamma * (inflow @ (d * moving)), process, inflow.nnz, gamma
    )


def optimism(process: Process, solution: Solution, gamma: float) -> np.ndarray:
    """By state, how far luck is expected to lift the Q of the action that comes out best.

    Each Q is shaken by its standard error, and the winner's shake is averaged. Among actions that
    are truly tied, the worst case, that finds 1 / sqrt(2) of the luck; hence the last factor.
    """
    times, moves, v = process.times, process.moves, solution.v
    ahead = np.maximum(moves @ v**2 - (moves @ v) ** 2, 0)
    squares = times * (process.reward_variances + gamma**2 * ahead)
    # One pooled observation, since a choice that was logged once shows no spread of its own.
    errors = np.sqrt(squares + squares.sum() / max((times - 1).sum(), 1)) / times
    random, luck = np.random.default_rng(0), np.zeros(v.size)
    draws = int(np.clip(1_000_000 // times.size, 10, 500))
    for _ in range(draws):
        shake = errors * random.standard_normal(times.size)
        # A shake and its opposite cancel exactly where the winner is never in doubt.
        for signed in (shake, -shake):
            q = solution.q + signed
            won = q == process.state_values(q)[process.state_of]
            luck += np.bincount(process.state_of, signed * won, v.size)
    return luck / (2 * draws) * np.sqrt(2)


def _fixed_point(
    sweep: Callable[[np.ndarray], np.ndarray], process: Process, cost: int, gamma: float
) -> np.ndarray:
    size = process.can_stay.size
    values, change = np.zeros(size), np.zeros(size)
    budget = min(_MAX_SWEEPS, _MAX_MULTIPLICATIONS // (cost + size))
    patience, changes = max(_PATIENT_SWEEPS, _PATIENT_MULTIPLICATIONS // (cost + size)), []
    for done in range(budget):
        previous, values = values, sweep(values)
        before, change = change, values - previous
        largest = np.abs(change).max()
        if largest <= (enough := _TOLERANCE * np.abs(values).max()):
            return values
        changes.append(largest)
        pace = min(largest / changes[done // 2], 1)
        hopeless = done > patience and largest * pace ** (4 * budget / done) > enough
        # Along a path with no loop, values grow at a steady pace until they stop at once.
        if hopeless and done > 2 * process.stages:
            break
        # Once each change is a fixed fraction of the last, the rest is a geometric series.
        # Undiscounted, there may be other fixed points for such a leap to land on.
        if gamma < 1 and before.any():
            rate = min(largest / np.abs(before).max(), gamma)
            if np.abs(change - rate * before).max() < 0.01 * (1 - rate) * largest:
                values, change = values + change * rate / (1 - rate), np.zeros(size)
    raise NoConvergence
