"""How much of one text another holds, whatever was renamed, requoted or commented around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from harbor_policy.evidence.tasks.limits import COMPARISONS

_LEAST = 0.5
"""A smaller share is no match."""
_LEAST_RUNS = 0.4
_RUN = 3
"""Tokens in a row that count as shared."""
_SHORTEST = 8
"""A text of fewer tokens matches only as a whole."""
_TOKEN = re.compile(r"[\w./-]++|[^\w\s'\"`#\\]")
_INERT_LINE = re.compile(r"^[ \t]*+(?:#(?!include|define)|//|set [-+]\w+(?: pipefail)?$).*", re.M)

Tokens = tuple[str, ...]


class Allowance:
    """The comparisons that are left to one task. Past them, files are matched only as a whole."""

    def __init__(self) -> None:
        self.left = COMPARISONS

    def covers(self, comparisons: int) -> bool:
        self.left -= comparisons
        return self.left >= 0


def significant(text: str) -> Tokens:
    """A text's tokens, without comment lines, shell options and quotes."""
    return tuple(_TOKEN.findall(_INERT_LINE.sub("", text)))


def _runs(tokens: Sequence[str]) -> Iterator[Tokens]:
    return zip(*(tokens[start:] for start in range(_RUN)), strict=False)


class Likeness:
    """An index of texts, to be looked for in others."""

    def __init__(self, pieces: Sequence[Tokens], allowance: Allowance) -> None:
        self._allowance = allowance
        self._pieces = pieces
        self._whole: defaultdict[Tokens, list[int]] = defaultdict(list)
        self._holders: defaultdict[Tokens, set[int]] = defaultdict(set)
        self._distinct = []
        for number, tokens in enumerate(pieces):
            self._whole[tokens].append(number)
            runs = set(_runs(tokens)) if len(tokens) >= _SHORTEST else set()
            self._distinct.append(len(runs))
            for run in runs:
                self._holders[run].add(number)

    def identical(self, text: str) -> list[int]:
        tokens = significant(text)
        return self._whole.get(tokens, []) if tokens else []

    def shares(self, text: str) -> dict[int, float]:
        """For each piece that a text holds much of, the share of its tokens that lie in shared runs."""
        shared = self._holders.keys() & _runs(_TOKEN.findall(text.replace("\\n", "\n")))
        shared |= self._holders.keys() & _runs(significant(text)) if shared else set()
        if not shared or not self._allowance.covers(sum(len(self._holders[run]) for run in shared)):
            return {}
        counts = Counter(number for run in shared for number in self._holders[run])
        found = {}
        for number, count in counts.items():
            # Scattered runs, such as `for i in`, cover many tokens by chance but few of the runs.
            tokens = self._pieces[number]
            if count >= _LEAST_RUNS * self._distinct[number] and self._allowance.covers(len(tokens)):
                starts = [start for start, run in enumerate(_runs(tokens)) if run in shared]
                found[number] = len({start + n for start in starts for n in range(_RUN)}) / len(tokens)
        return {number: round(share, 3) for number, share in found.items() if share >= _LEAST}
