"""Intervals and quantiles that need no numerical library."""

import math
from collections.abc import Sequence

_Z_95 = 1.959963984540054


def wilson_interval(successes: int, n: int) -> tuple[float, float]:
    """The 95% Wilson score interval. With no observations it is everything."""
    if n == 0:
        return 0.0, 1.0
    share, weight = successes / n, _Z_95**2 / n
    centre = (share + weight / 2) / (1 + weight)
    half_width = math.sqrt(share * (1 - share) * weight + weight**2 / 4) / (1 + weight)
    return (0.0 if successes == 0 else centre - half_width), (1.0 if successes == n else centre + half_width)


def student_95(freedom: int) -> float:
    """Student's t for a 95% interval, by Fisher's expansion; within 1e-6 from 19 degrees of freedom on.

    Importing SciPy for this one number would take a third of a comparison's time.
    """
    z = _Z_95
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))


def quantile(ordered: Sequence[float], share: float) -> float:
    """A quantile of sorted values, by linear interpolation."""
    position = share * (len(ordered) - 1)
    below, above = ordered[math.floor(position)], ordered[math.ceil(position)]
    return below + (above - below) * (position % 1)


def mean(values: Sequence[float]) -> float | None:
    """The mean, or None of no values. Huge values can't make it overflow."""
    if not values:
        return None
    try:
        return math.fsum(values) / len(values)
    except OverflowError:
        return math.fsum(value / len(values) for value in values)
