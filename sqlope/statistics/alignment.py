"""The alignment rule of Ju et al., and episode values of any size made fit for a t-test."""

from dataclasses import dataclass

import numpy as np

from sqlope.statistics.ttests import LEVEL


def direction(t: float | None, p: float | None) -> int | None:
    """1 or -1 for a significant test, by the sign of t; 0 for another; None for no test."""
    if t is None or p is None:
        return None
    return int(np.sign(t)) if p < LEVEL else 0


def aligned(empirical: int | None, theoretical: int | None) -> bool | None:
    """By their directions: neither test is significant, or both are with the same sign."""
    return None if empirical is None or theoretical is None else empirical == theoretical


@dataclass(frozen=True)
class EpisodeValues:
    """What one candidate makes of each episode, on one reward scale."""

    log_weight: np.ndarray
    returns: np.ndarray  # NaN where the scale has no span.
    # An episode's PDIS value is the sum of its terms, each exp(log_scale) * factor.
    term_of: np.ndarray
    log_scales: np.ndarray
    factors: np.ndarray


def rescaled(log_scales: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, float]:
    """The values exp(log_scale) * factor in a common unit, and that unit's logarithm.

    A t-test ignores the unit, so weights beyond the range of a double still give the right t.
    """
    with np.errstate(divide="ignore"):
        log_sizes = log_scales + np.log(np.abs(factors))
    log_unit = float(log_sizes.max(initial=-np.inf))
    if log_unit == -np.inf:
        return np.zeros(factors.size), 0.0
    return np.copysign(np.exp(log_sizes - log_unit), factors), log_unit


def sums_before(values: np.ndarray, place: np.ndarray) -> np.ndarray:
    """For each value, the sum of the earlier ones in its run; `place` counts from 0 in each run."""
    sums = np.where(place > 0, np.roll(values, 1), 0)
    for power in range(int(place.max()).bit_length()):
        later = np.flatnonzero(place > 2**power)
        sums[later] += sums[later - 2**power]
    return sums
