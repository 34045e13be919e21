"""A 95% interval for a mean over independent units, by the Bayesian bootstrap.

Each resample gives every unit a random weight. A plain bootstrap knows only the values that it saw, so it
is far too narrow when units are few, or nearly all alike. Imaginary units at the ends of the possible range
stand for what was not seen.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
ENOUGH_UNITS = 20
"""With fewer, a sample's spread says too little, and the interval allows for the worst case."""

_TAIL = 0.025
_FADE = 3.5
"""The imaginary units lose a factor of e for this many real ones that differ from the commonest value."""
_DIGITS = 12

_Array = NDArray[np.float64]


def bootstrap_interval(
    values: Sequence[float], bounds: tuple[float, float], seed: int, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """The interval for the mean of `values`, which lie within `bounds`. Their order does not matter."""
    if not values:
        return bounds
    distinct, counts = np.unique(np.round(values, _DIGITS), return_counts=True)
    random = np.random.default_rng(seed)
    # The weights of equal units add up to one gamma variate, so the cost does not grow with the sample.
    weights = random.standard_gamma(counts, (resamples, len(counts)))
    sums, totals = np.einsum("rv,v->r", weights, distinct), weights.sum(axis=1)
    if len(values) < ENOUGH_UNITS:
        low, high = _worst_case(sums, totals, bounds, random)
    else:
        low, high = _guarded(sums, totals, bounds, random, len(values), len(values) - int(counts.max()))
    mean = math.fsum(values) / len(values)
    return max(bounds[0], min(low, mean)), min(bounds[1], max(high, mean))


def _worst_case(
    sums: _Array, totals: _Array, bounds: tuple[float, float], random: np.random.Generator
) -> tuple[float, float]:
    """Each end assumes one more unit at its own extreme. For 0s and 1s, this is Clopper and Pearson's."""
    extra = random.standard_exponential(len(sums))
    lowest, highest = ((sums + extra * bound) / (totals + extra) for bound in bounds)
    return _quantile(lowest, _TAIL), _quantile(highest, 1 - _TAIL)


def _guarded(
    sums: _Array,
    totals: _Array,
    bounds: tuple[float, float],
    random: np.random.Generator,
    units: int,
    unusual: int,
) -> tuple[float, float]:
    """Percentiles, widened as Student's t is, with a fading imaginary unit at each end of the range."""
    from scipy.special import ndtr, stdtrit  # A fifth of a second, which few tasks need not wait for.

    reach = max(1.0, (bounds[1] - bounds[0]) / 2)
    below, above = random.standard_gamma(math.exp(-unusual / _FADE) / reach**2, (2, len(sums)))
    means = (sums + below * bounds[0] + above * bounds[1]) / (totals + below + above)
    tail = float(ndtr(math.sqrt((units + 1) / (units - 1)) * stdtrit(units - 1, _TAIL)))
    return _quantile(means, tail), _quantile(means, 1 - tail)


def _quantile(values: _Array, share: float) -> float:
    return float(np.quantile(values, share, method="weibull"))
