"""The files of one task, each listed, read and hashed at most once."""

import hashlib
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from harbor_policy.evidence.actions.bounds import LimitExceeded
from harbor_policy.evidence.files import Folder, Unreadable, as_text
from harbor_policy.evidence.tasks import limits
from harbor_policy.model.source import Problem, ProblemKind, Source

_HIDDEN = re.compile(r"(?:steps/[^/]+/)?(?:(solution)|tests)/")
_NOT_NORMAL = re.compile(r"/[/.]|./$")


class Tree:
    """A task's files. A fault is recorded as a problem and never raised."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.problems: dict[Problem, None] = {}
        self.unchecked: dict[str, None] = {}
        self.links: dict[str, str] = {}
        """For each file that is reached through a link, its real name."""
        self.folders: set[str] = set()
        """Every folder, once `names` has been asked for."""
        self.complete = True
        """Whether every file could be listed and hashed so far."""
        self._hashes: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        self._texts: dict[str, str | Problem | None] = {}

    def source(self, name: str, line: int = 0) -> Source:
        return Source(self.folder.file(name), line=line)

    def name_of(self, source: Source) -> str:
        """The task's own name for the file of a source."""
        return source.file.removeprefix(self.folder.file("_")[:-1])

    def report(self, cause: str, source: Source, kind: ProblemKind = "invalid") -> None:
        self.problems[Problem(kind, cause, source)] = None

    def report_limit(self, error: LimitExceeded | RecursionError, source: Source, what: str = "it") -> None:
        cause = error if isinstance(error, LimitExceeded) else "it is nested too deeply"
        self.report(f"{what} can't be followed: {cause}", source, "limit")

    def skip(self, what: str) -> None:
        """Record something that can't be known from the files."""
        self.unchecked[what] = None

    @cached_property
    def names(self) -> dict[str, None]:
        """Every file, in order. Links that stay inside the task are followed, as Harbor does."""
        found: list[str] = []
        pending = [("", "")]
        while pending and len(found) + len(self.folders) <= limits.FILES:
            for name, real, kind in self._list(*pending.pop()):
                if name != real:
                    self.links[name] = real
                if kind == "folder":
                    self.folders.add(name)
                    pending.append((name, real))
                elif kind == "file":
                    found.append(name)
        if len(found) + len(self.folders) > limits.FILES:
            cause = f"it holds, or its links lead to, more than {limits.FILES:,} files and folders"
            self._lose(Unreadable(self.folder.path, cause, kind="limit"))
        return dict.fromkeys(sorted(found)[: limits.FILES])

    def _list(self, shown: str, real: str) -> Iterator[tuple[str, str, str | None]]:
        """The name, real name and kind of each entry of a folder."""
        try:
            if shown.count("/") >= limits.NESTING:
                cause = f"it is more than {limits.NESTING} folders deep"
                raise Unreadable(self.folder.file(shown), cause, kind="limit")
            entries = self.folder.entries(real)
        except Unreadable as error:
            self._lose(error)
            return
        for child, kind in entries.items():
            name, target = f"{shown}/{child}" if shown else child, f"{real}/{child}" if real else child
            yield (name, *self._follow(name, target)) if kind == "link" else (name, target, kind)

    def _follow(self, name: str, link: str) -> tuple[str, str | None]:
        try:
            kind = self.folder.kind(link)
        except Unreadable as error:
            self._lose(error)
            return link, None
        target = posixpath.relpath(self.folder.store.resolve(self.folder.file(link)), self.real_path)
        if any(is_under(self.links.get(parent, parent), target) for parent in folders_above(name)):
            self._lose(Unreadable(self.folder.file(link), "it is a link to a folder that holds it"))
            return link, None
        return target, kind

    @cached_property
    def real_path(self) -> str:
        return self.folder.store.resolve(self.folder.path)

    def _lose(self, error: Unreadable) -> None:
        self.complete = False
        self.problems[error.problem] = None

    @cached_property
    def _sorted(self) -> list[str]:
        return list(self.names)

    def _within(self, folder: str) -> range:
        # `0` is the character after `/`.
        return range(bisect_left(self._sorted, f"{folder}/"), bisect_left(self._sorted, f"{folder}0"))

    def holds_files(self, folder: str) -> bool:
        return bool(self._within(folder))

    def seen_from(self, folder: str) -> dict[str, str]:
        """The task's files by their path from `folder`, which is relative to the task, or above it."""
        here = self.real_path
        root = posixpath.normpath(posixpath.join(here, folder))
        if is_under(here, root):
            return {f"{here}/{name}"[len(root) :].lstrip("/"): name for name in self.names}
        if not is_under(root, here):
            return {}
        inner = root[len(here) :].lstrip("/")
        names = [inner] if inner in self.names else [self._sorted[n] for n in self._within(inner)]
        return {name[len(inner) + 1 :]: name for name in names}

    def size(self, name: str) -> int:
        if name not in self._sizes:
            try:
                self._sizes[name] = self.folder.store.size(self.folder.file(name))
            except OSError:
                return 0  # Hashing the file reports the cause.
        return self._sizes[name]

    def sha256(self, name: str) -> str:
        """A file's hash; empty if it can't be read."""
        if name not in self._hashes:
            try:
                self._hashes[name] = self.folder.sha256(name)
            except Unreadable as error:
                self._lose(error)
                self._hashes[name] = ""
        return self._hashes[name]

    def data(self, name: str, limit: int) -> bytes | None:
        """A file's bytes; None if it is absent or can't be read."""
        try:
            return self.folder.read(name, limit)
        except Unreadable as error:
            self.problems[error.problem] = None
            return None

    def text(self, name: str) -> str | None:
        """A file that must be text, with plain line ends; None if it is absent or can't be read."""
        text = self._read(name)
        if isinstance(text, Problem):
            self.problems[text] = None
            return None
        return text and text.replace("\r", "\n")

    def text_if_any(self, name: str) -> str:
        """Empty if the file is binary or large."""
        text = self._read(name)
        return text if isinstance(text, str) else ""

    def _read(self, name: str) -> str | Problem | None:
        if name not in self._texts:
            try:
                data = self.folder.read(name, limits.TEXT_BYTES)
                self._texts[name] = None if data is None else self._keep(name, data)
            except Unreadable as error:
                self._texts[name] = error.problem
        return self._texts[name]

    def _keep(self, name: str, data: bytes) -> str | Problem:
        self._hashes[name], self._sizes[name] = hashlib.sha256(data).hexdigest(), len(data)
        text = decode(data)
        if text is None:
            return Problem("unreadable", "it is not UTF-8 text; save it as UTF-8", self.source(name))
        return text


def hidden_role(name: str) -> Literal["solution", "tests"] | None:
    """Whether a task file belongs to the solution or the tests, of the task or of a step."""
    found = _HIDDEN.match(name)
    return None if not found else "solution" if found[1] else "tests"


def decode(data: bytes) -> str | None:
    """None if the bytes are not text."""
    return None if b"\0" in data else as_text(data).replace("\r\n", "\n")


def join(folder: str, path: str) -> str:
    """An absolute, normal path."""
    joined = path if path[:1] == "/" else f"{folder}/{path}"
    if joined[0] == "/" and not _NOT_NORMAL.search(joined):
        return joined
    return posixpath.normpath("/" + joined.lstrip("/"))


def folders_above(path: str) -> list[str]:
    """The folders that hold a path, the outermost first, short of the root."""
    return [path[: slash.start()] for slash in re.finditer("(?<=.)/", path)]


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it. The task's own folder is named by the empty string."""
    return not folder or path == folder or path.startswith(folder.rstrip("/") + "/")


def place(source: Source) -> str:
    """A source in short, as `Dockerfile:7`."""
    return posixpath.basename(source.file) + (f":{source.line}" if source.line else "")
