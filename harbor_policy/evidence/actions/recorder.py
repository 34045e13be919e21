"""Collects one trial's actions, and remembers the files, links and copies that they made."""

from collections.abc import Iterable
from urllib.parse import unquote

from harbor_policy.evidence.actions import bounds, paths
from harbor_policy.evidence.actions.tables import Tables
from harbor_policy.model.action import Action, ActionKind, Change, Gap, ToolCall


class Recorder:
    """The state that outlasts a call. `call`, `line`, `script` and the flags describe where reading is."""

    def __init__(self, tables: Tables, call: ToolCall, home: str) -> None:
        self.tables = tables
        self.home = home
        self.actions: list[Action] = []
        self.texts: dict[str, str] = {}
        """The content of each file, where the trial's calls show all of it."""
        self.installed: dict[str, str] = {}
        """The path of each file written to a `bin` folder, by its name."""
        self.folders: set[str] = set()
        self._links: dict[str, str] = {}
        self._origins: dict[str, str] = {}
        self._first_uses: dict[str, Action] = {}
        self._steps = float(bounds.TRIAL_STEPS)
        self.begin(call)

    def begin(self, call: ToolCall) -> None:
        """Turn to the start of a call."""
        self.call = call
        self.line = 0
        self.counts_lines = True
        self.script = ""
        self.background = False
        self.is_uncertain = False
        """Whether a failure would go unseen here: in a branch, or with errors discarded."""
        self.depth = self.code_depth = 0

    def mark(self, gap: Gap, cause: str) -> None:
        """Note that the call is not fully understood. A limit outranks other causes."""
        if not self.call.gap or (gap == "limit" and self.call.gap != "limit"):
            self.call.gap, self.call.gap_cause = gap, cause

    def earn(self, arguments: Iterable[object]) -> None:
        """Add the steps that a call's own text is worth."""
        for argument in arguments:
            if isinstance(argument, str):
                self._steps += 10 + len(argument) / bounds.STEP_CHARACTERS

    def spend(self, steps: float = 1, characters: int = 0) -> bool:
        """Pay for work that a call's length does not bound. False, with the call marked, if it must stop."""
        cost = steps + characters / bounds.STEP_CHARACTERS
        if self.depth > bounds.NESTING:
            self.mark("limit", f"a command is nested more than {bounds.NESTING} deep")
        elif cost > self._steps:
            self.mark("limit", "loops, variables or scripts expand too far")
        else:
            self._steps -= cost
            return True
        return False

    def run(self, program: str, args: tuple[str, ...], cwd: str) -> Action:
        call = self.call
        action = Action(
            "run",
            program,
            args,
            "",
            call,
            call.source,
            len(self.actions),
            cwd,
            self.line,
            self.script,
            self.background,
            self.is_uncertain,
        )
        self.actions.append(action)
        return action

    def actor(self, program: str, args: tuple[str, ...], cwd: str) -> Action:
        """A `run` that is not recorded, for other actions to take their context from."""
        self.run(program, args, cwd)
        return self.actions.pop()

    def add(self, by: Action, kind: ActionKind, path: str = "") -> Action:
        action = self.run(by.program, by.args, by.cwd)
        action.kind, action.subcommand = kind, by.subcommand
        if path:
            action.path = path
            action.wildcard = "*" in path or "?" in path or "[" in path
            if (first := self._first_uses.setdefault(path, action)) is not action:
                action.first_use = first
        return action

    def locate(self, word: str, cwd: str, *, follows_link: bool = True) -> str:
        """The absolute path that a word names, through the links that the trial made."""
        path = paths.resolve(word, cwd, self.home)
        if self._links and (follows_link or path not in self._links):
            return _rebase(path, self._links) or path
        return path

    def touch(self, by: Action, kind: ActionKind, word: str) -> Action | None:
        """Record a read, listing or deletion, if the word names a path."""
        path = self.locate(word, by.cwd, follows_link=kind != "delete")
        if not path:
            return None
        action = self.add(by, kind, path)
        if kind == "delete":
            for known in (self.texts, self._links, self._origins):
                known.pop(path, None)
        elif self._origins:
            action.origin = _rebase(path, self._origins)
        return action

    def write(
        self, by: Action, word: str, change: Change, text: str = "", old_text: str = "", origin: str = ""
    ) -> Action | None:
        """Record a write, if the word names a path."""
        path = self.locate(word, by.cwd, follows_link=change != "link")
        if not path:
            return None
        action = self.add(by, "write", path)
        if text and not self.spend(0, len(text) // 16):  # Rules search the text of each copy of a file.
            text = ""
        action.change, action.text, action.old_text = change, text, old_text
        action.origin = origin and (_rebase(origin, self._origins) or origin)
        if change == "folder":
            self.folders.add(path)
        if change == "link":
            self._links[path] = origin
        elif origin:
            self._origins[path] = action.origin
        self.remember(action)
        return action

    def remember(self, write: Action) -> None:
        """Bring a file's known content up to date with a write."""
        known = self.texts.get(write.path, "")
        if write.change == "replace":
            self.texts[write.path] = write.text
            folder, _, name = write.path.rpartition("/")
            if folder.endswith("bin"):
                self.installed[name] = write.path
        elif write.change in ("append", "edit") and write.text and self.spend(0, len(known) // 2048):
            if write.old_text and write.old_text in known:
                self.texts[write.path] = known.replace(write.old_text, write.text, 1)
            elif write.change == "append":
                self.texts[write.path] = known + write.text

    def fetch(self, by: Action, url: str) -> None:
        if url.startswith("file://"):
            self.touch(by, "read", unquote(url.removeprefix("file://").removeprefix("localhost")))
        elif url:
            action = self.add(by, "fetch")
            action.url, action.host = url, paths.host_of(url)

    def search(self, by: Action, query: str) -> None:
        self.add(by, "search").query = query


def _rebase(path: str, sources: dict[str, str]) -> str:
    """The path below the source of its nearest ancestor that has one; empty if none has."""
    parent = path
    while parent:
        if source := sources.get(parent):
            return source.rstrip("/") + path[len(parent) :] or "/"
        parent = parent.rpartition("/")[0]
    return ""
