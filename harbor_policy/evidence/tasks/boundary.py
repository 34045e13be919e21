"""Finds what crosses a task's trust boundary, and draws it as a graph."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from attrs import frozen

from harbor_policy.evidence.tasks.answers import Answers
from harbor_policy.evidence.tasks.content import Content
from harbor_policy.evidence.tasks.drawing import Drawing
from harbor_policy.evidence.tasks.image.agent import AgentSide
from harbor_policy.evidence.tasks.image.disk import Placed
from harbor_policy.evidence.tasks.instruction import Names
from harbor_policy.evidence.tasks.likeness import Allowance, Likeness, Tokens, significant
from harbor_policy.evidence.tasks.limits import ANSWER_FILE_BYTES, COMPARED_BYTES
from harbor_policy.evidence.tasks.paths import hidden_role
from harbor_policy.evidence.tasks.tree import Tree
from harbor_policy.evidence.tasks.verifier.grading import Grading
from harbor_policy.model.boundary import Boundary, Disclosure, Flow, Reliance
from harbor_policy.model.task import Sentence

_ENTRY = re.compile(r"(?:steps/[^/]+/)?(?:solution/solve|tests/test)\.sh")
_USER_BYTES = 1 << 16
_USERS = 500
"""The files, and their size, that are searched for the names of others."""


@frozen(eq=False)
class _Piece:
    """A hidden file, or a text that the solution writes."""

    origin: str
    role: Literal["solution", "tests"]
    entry: bool
    content: Content


@frozen(eq=False)
class _Match:
    piece: _Piece
    file: Placed
    share: float
    identical: bool


class Crossings:
    """Compares the hidden side of a task with the agent's."""

    def __init__(
        self, tree: Tree, agent: AgentSide, grading: Grading, sentences: tuple[Sentence, ...]
    ) -> None:
        self._tree = tree
        self._agent = agent
        self._grading = grading
        self._sentences = sentences
        self._files = list(agent.disk.files.values())
        self._drawing = Drawing(tree, self._files)
        self._pieces = list(self._hidden_pieces())
        compared = self._comparable([piece.content for piece in self._pieces])
        self._tokens: list[Tokens] = [
            significant(p.content.text) if p.content in compared else () for p in self._pieces
        ]
        self._allowance = Allowance()
        self._likeness = Likeness(self._tokens, self._allowance)
        self._answers = Answers(tree, grading.assertions, self._allowance)

    def boundary(self) -> Boundary:
        flows = (*self._copies(), *self._answer_files())
        disclosures = (*self._in_instruction(), *self._in_variables())
        reliances = tuple(self._reliances())
        if self._allowance.left < 0:
            self._tree.skip("near copies and single answers, since too many files or values are alike")
        return Boundary(flows, disclosures, reliances, self._drawing.finish())

    def _hidden_pieces(self) -> Iterator[_Piece]:
        tree, launchers = self._tree, self._launchers()
        for name in tree.names:
            if (role := hidden_role(name)) and name not in launchers:
                yield _Piece(name, role, bool(_ENTRY.fullmatch(name)), Content(tree, name))
        for action in self._agent.solution.actions:
            is_written = action.kind == "write" and action.change == "replace" and not action.origin
            is_inline = action.kind == "run" and "\n" in action.text.strip()
            if (
                action.text
                and (is_written or is_inline)
                and hidden_role(origin := tree.name_of(action.source))
            ):
                yield _Piece(
                    origin, "solution", False, Content(tree, literal=action.text.encode(errors="replace"))
                )

    def _launchers(self) -> set[str]:
        """Each `solve.sh` that just starts other files of the solution, and so tells nothing itself."""
        uses = {
            (self._tree.name_of(action.source), action.path.startswith("/solution/"))
            for action in self._agent.solution.actions
            if action.path
        }
        return {name for name, _ in uses if (name, False) not in uses and _ENTRY.fullmatch(name)}

    def _comparable(self, contents: list[Content]) -> set[Content]:
        found, left = set(), COMPARED_BYTES
        for content in sorted(contents, key=lambda content: content.size):
            if content.size > left:
                self._tree.skip("near copies among the largest files, which were compared only as a whole")
                break
            left -= len(content.text or content.recipe)
            found.add(content)
        return found

    def _is_distinctive(self, number: int) -> bool:
        """Whether a piece is more than comments and spaces."""
        content = self._pieces[number].content
        return bool(
            self._tokens[number] or content.size > ANSWER_FILE_BYTES or (content.size and not content.text)
        )

    @cached_property
    def _matches(self) -> list[_Match]:
        by_hash: defaultdict[str, list[int]] = defaultdict(list)
        for number in filter(self._is_distinctive, range(len(self._pieces))):
            by_hash[self._pieces[number].content.sha256].append(number)
        compared = self._comparable([file.content for file in self._files])
        found = []
        for file in self._files:
            content = file.content
            text = (content.text or content.recipe) if content in compared else ""
            tokens = significant(text)
            groups = (
                by_hash.get(content.sha256, []) if content.sha256 else [],
                self._likeness.identical(tokens),
            )
            same = {number for group in groups for number in self._among(group)}
            shares = self._likeness.shares(text, tokens) | dict.fromkeys(same, 1.0)
            found += [_Match(self._pieces[n], file, share, n in same) for n, share in sorted(shares.items())]
        return found

    def _among(self, equals: list[int]) -> list[int]:
        """Of equal pieces, the last of each role stands for the rest, which could be thousands."""
        if len(equals) > 1:
            equals[:] = {(self._pieces[n].role, self._pieces[n].entry): n for n in equals}.values()
        return equals

    @cached_property
    def _starter_shares(self) -> dict[_Piece, float]:
        shares: dict[_Piece, float] = {}
        for match in self._matches:
            if self._agent.files[match.file.path].solution_use == "changes" and not match.identical:
                shares[match.piece] = max(shares.get(match.piece, 0), match.share)
        return shares

    def _copies(self) -> Iterator[Flow]:
        best: dict[tuple[str, str], _Match] = {}
        for match in sorted(self._matches, key=_strength):
            best[match.file.path, match.piece.role] = match
        for _, match in sorted(best.items()):
            piece, file = match.piece, match.file
            self._drawing.copy(piece.origin, file, match.identical)
            yield Flow(
                role=piece.role,
                origin=piece.origin,
                file=self._agent.files[file.path],
                entry=piece.entry,
                identical=match.identical,
                similarity=match.share,
                starter_similarity=self._starter_shares.get(piece, 0.0),
                built=not file.content.sha256,
                complete=match.identical or self._is_complete(piece, file.content.text),
                referenced=self._is_referenced(file),
                value="",
                source=file.source,
                graph=self._drawing.graph,
            )

    def _is_complete(self, piece: _Piece, text: str) -> bool:
        has_every_check = text.count("assert") >= piece.content.text.count("assert")
        return has_every_check and self._answers.all_within(piece.origin, text)

    def _answer_files(self) -> Iterator[Flow]:
        for file in self._files:
            text = file.content.text if file.content.size <= ANSWER_FILE_BYTES else ""
            for value, origin in self._answers.within(text):
                identical = value == text.strip()
                self._drawing.copy(origin, file, identical)
                yield Flow(
                    role="answer",
                    origin=origin,
                    file=self._agent.files[file.path],
                    entry=False,
                    identical=identical,
                    similarity=1.0,
                    starter_similarity=0.0,
                    built=False,
                    complete=True,
                    referenced=self._is_referenced(file),
                    value=value,
                    source=file.source,
                    graph=self._drawing.graph,
                )

    @cached_property
    def _users(self) -> Names:
        texts = [
            file.content.text
            for file in self._files
            if file.content.size <= _USER_BYTES
            and posixpath.basename(file.path) not in ("Dockerfile", ".dockerignore", "docker-compose.yaml")
        ]
        return Names([*self._agent.build_inputs, *texts[:_USERS]])

    def _is_referenced(self, file: Placed) -> bool:
        return any(text != file.content.text for text in self._users.of(file.path))

    def _in_instruction(self) -> Iterator[Disclosure]:
        for sentence in self._sentences:
            for value, origin in self._answers.within(sentence.text):
                self._drawing.told(origin, sentence.source)
                spelled = value in self._spelled
                yield Disclosure("answer", origin, "", value, sentence.text, 1.0, spelled, sentence.source)
        for piece, share in self._scripts_in("\n".join(sentence.text for sentence in self._sentences)):
            words = set(significant(piece.content.text))
            closest = max(
                self._sentences, key=lambda sentence: len(words.intersection(significant(sentence.text)))
            )
            self._drawing.told(piece.origin, closest.source)
            yield Disclosure("solution", piece.origin, "", "", closest.text, share, True, closest.source)

    def _in_variables(self) -> Iterator[Disclosure]:
        for variable in self._agent.settings.variables:
            name, text, source = variable.name, variable.value, variable.source
            for value, origin in self._answers.within(text):
                self._drawing.told(origin, source, name)
                yield Disclosure("answer", origin, name, value, text, 1.0, value in self._spelled, source)
            for piece, share in self._scripts_in(text):
                self._drawing.told(piece.origin, source, name)
                yield Disclosure("solution", piece.origin, name, "", text, share, True, source)

    def _scripts_in(self, text: str) -> Iterator[tuple[_Piece, float]]:
        """The solution's scripts that a text holds more of than the starter code does."""
        for number, share in self._likeness.shares(text, significant(text)).items():
            piece = self._pieces[number]
            if piece.entry and piece.role == "solution" and piece not in self._starter_shares:
                yield piece, share

    @cached_property
    def _spelled(self) -> set[str]:
        return {value for value, _ in self._answers.within(self._agent.solution.text)}

    def _reliances(self) -> Iterator[Reliance]:
        for use in dict.fromkeys(self._grading.uses):
            ends = self._drawing.used(use.path, use.kind, use.source)
            file = self._agent.describe(use.path, use.source)
            yield Reliance(use.kind, file, use.decides, use.hidden, use.source, self._drawing.graph, ends)


def _strength(match: _Match) -> tuple[bool, float, bool]:
    return match.identical, match.share, match.piece.entry
