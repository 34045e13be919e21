"""Cuts values and times into bins whose edges are round numbers."""

import heapq
import math
import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

_STEPS = (1, 2, 5)
_DECADES = range(-6, 13)
_EDGES = (0.0, *(float(f"{step}e{decade}") for decade in _DECADES for step in _STEPS), sys.float_info.max)
_STANDS_OUT = 20
_DAY = 86_400
_WIDTHS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, _DAY)


def log_bins(values: Sequence[float]) -> list[tuple[float, float, list[int]]]:
    """Each bin's edges, 1, 2, 5, 10 and so on, and the positions of its values. Zeros have their own."""
    members: dict[int, list[int]] = {}
    for position, value in enumerate(values):
        if value > 0:
            members.setdefault(min(bisect_right(_EDGES, value), len(_EDGES) - 1), []).append(position)
    zeros = [position for position, value in enumerate(values) if value == 0]
    used = range(min(members), max(members) + 1) if members else ()
    bins = [(_EDGES[index - 1], _EDGES[index], members.get(index, [])) for index in used]
    return [(0.0, 0.0, zeros), *bins] if zeros else bins


def stretches(ordered: Sequence[float], least_gap: float, most: int) -> list[range]:
    """The positions of sorted times, in at most `most` stretches. Only a gap that stands out parts them."""
    gaps = [(later - earlier, index) for index, (earlier, later) in enumerate(pairwise(ordered), 1)]
    usual = median_low([length for length, _ in gaps] or [0])
    least = max(least_gap, _STANDS_OUT * usual)
    widest = heapq.nlargest(most - 1, ((length, index) for length, index in gaps if length > least))
    cuts = [0, *sorted(index for _, index in widest), len(ordered)]
    return [range(start, stop) for start, stop in pairwise(cuts) if start < stop]


def round_width(seconds: float, bins: int) -> int:
    """The least round length of time of which `bins` cover `seconds`."""
    enough = (width for width in _WIDTHS if width * bins >= seconds)
    return next(enough, _DAY * math.ceil(seconds / bins / _DAY))
