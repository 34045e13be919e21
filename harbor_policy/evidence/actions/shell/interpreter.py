"""Follows a script as a shell would: every branch once, and a loop once for each word or line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from harbor_policy.evidence.actions import paths
from harbor_policy.evidence.actions.recorder import Recorder
from harbor_policy.evidence.actions.shell.builtins import BUILTINS, DECLARATIONS
from harbor_policy.evidence.actions.shell.expansion import Scope
from harbor_policy.evidence.actions.shell.launching import launch
from harbor_policy.evidence.actions.shell.parsing import parse
from harbor_policy.evidence.actions.shell.reading import Input
from harbor_policy.evidence.actions.shell.tree import (
    Array,
    Block,
    Command,
    Pipeline,
    Redirect,
    Script,
    Stage,
    Substitution,
    Word,
)
from harbor_policy.evidence.actions.usage import programs
from harbor_policy.model.action import Action, Change

_OUTPUTS = {">", ">>", "1>", "1>>", "&>", "&>>", ">|", ">&"}
_DISCARDS_ERRORS = {"2>", "2>>", "&>", "&>>"}


class Shell(Scope):
    """One shell's working directory, variables and functions.

    Input and output are the text that the script shows: empty if unknown, and None for no input at all.
    """

    def __init__(self, recorder: Recorder, cwd: str, parent: Shell | None = None) -> None:
        super().__init__(recorder, parent)
        self.cwd = cwd
        self.variables = {"PWD": [cwd]} if parent else {"PWD": [cwd], "HOME": [recorder.home]}
        self.functions: dict[str, list[Pipeline]] = parent.functions if parent else {}
        self.aliases: dict[str, list[str]] = {}
        self.directories: list[str] = []
        self.input: Input = parent.input if parent else Input("")
        self.prompt = ""
        """The interpreter that was started with nothing to run, and so waits for typed lines."""

    def enter(self, directory: str) -> None:
        self.variables.update(OLDPWD=[self.cwd], PWD=[directory])
        self.cwd = directory

    def follow(self, script: Script, text: str | None = None, is_wanted: bool = False) -> str:
        """Record a script's actions, and return its output if that is wanted."""
        if script.gap:
            self.recorder.mark(script.gap, script.gap_cause)
        return self._body(script.body, text, is_wanted)

    def evaluate(self, code: str, text: str | None = None, is_wanted: bool = False) -> str:
        """Follow code that a command holds. Its actions keep that command's line."""
        recorder = self.recorder
        if not recorder.spend(1, len(code)):
            return ""
        recorder.depth += 1
        counts_lines, recorder.counts_lines = recorder.counts_lines, False
        output = self.follow(parse(code), text, is_wanted)
        recorder.counts_lines = counts_lines
        recorder.depth -= 1
        return output

    def child(self, cwd: str, argv: Sequence[str] = ()) -> Shell:
        """A new shell that this one starts, with its `$0` and arguments."""
        shell = Shell(self.recorder, cwd, self)
        if argv:
            shell.variables.update({"0": [argv[0]], "BASH_SOURCE": [argv[0]], "@": list(argv[1:])})
        return shell

    def _body(self, body: list[Pipeline], text: str | None, is_wanted: bool) -> str:
        recorder = self.recorder
        was_background = recorder.background
        outputs = []
        for pipeline in body:
            if recorder.counts_lines:
                recorder.line = pipeline.line
            recorder.background = was_background or pipeline.background
            piped, cwd = text, self.cwd
            n_left = len(pipeline.stages)
            for stage in pipeline.stages:
                n_left -= 1
                piped = self._stage(stage, piped, is_wanted or n_left > 0)
            if self.cwd is not cwd and (pipeline.background or pipeline.stages[1:]):
                self.enter(cwd)  # Those run in subshells.
            if piped and is_wanted:
                outputs.append(piped)
        recorder.background = was_background
        return "".join(outputs)

    def _nested(self, body: list[Pipeline], text: str | None, is_wanted: bool) -> str:
        recorder = self.recorder
        if not recorder.spend(1, sum(pipeline.size for pipeline in body)):
            return ""
        recorder.depth += 1
        output = self._body(body, text, is_wanted)
        recorder.depth -= 1
        return output

    def _stage(self, stage: Stage, text: str | None, is_wanted: bool) -> str:
        if isinstance(stage, Command):
            argv = stage.argv if stage.argv is not None else self._arguments(stage)
            if stage.assignments:
                return self._assigning(stage, argv, text, is_wanted)
            if not stage.redirects:
                return self.invoke(argv, text, is_wanted)
        elif isinstance(stage, Block):
            argv = ()
        else:
            self.functions[stage.name] = stage.body
            return ""
        return self._redirected(stage, argv, text, is_wanted)

    def _assigning(self, command: Command, argv: tuple[str, ...], text: str | None, is_wanted: bool) -> str:
        """An assignment before a program's name lasts only while that runs."""
        before = {each.name: self.variables.get(each.name) for each in command.assignments if argv}
        for assignment in command.assignments:
            self.assign(assignment.name, assignment.value, appends=assignment.appends)
        output = self._redirected(command, argv, text, is_wanted)
        for name, values in before.items():
            if values is None:
                self.variables.pop(name, None)
            else:
                self.variables[name] = values
        return output

    def _arguments(self, command: Command) -> tuple[str, ...]:
        if command.words[0] in DECLARATIONS:
            return tuple(map(self._declared, command.words))
        return tuple(self.fields(command.words))

    def _declared(self, word: Word) -> str:
        """An array can't be passed on as text, so it is assigned here."""
        if isinstance(word, str) or not isinstance(word[-1], Array):
            return self.text(word)
        name = self.text(word[:-1])
        self.assign(name.rstrip("+="), word[-1:], appends=name.endswith("+="))
        return name.rstrip("+=")

    def _redirected(
        self, stage: Command | Block, argv: tuple[str, ...], text: str | None, wanted: bool
    ) -> str:
        recorder = self.recorder
        was_uncertain, first = recorder.is_uncertain, len(recorder.actions)
        by = recorder.actor(paths.name_of(argv[0]) if argv else "sh", argv[1:], self.cwd)
        writes: list[tuple[str, str]] = []
        for redirect in stage.redirects:
            text = self._redirect(by, redirect, text, writes)
        if writes and not wanted:
            wanted = any(operator in _OUTPUTS for operator, _ in writes)
        output = (
            self._block(stage, text, wanted) if isinstance(stage, Block) else self.invoke(argv, text, wanted)
        )
        if not argv and isinstance(stage, Command) and not stage.assignments and not writes:
            output = text or ""  # `$(< file)`
        if writes:
            output = self._write(by, writes, output, recorder.actions[first:])
        recorder.is_uncertain = was_uncertain
        return output

    def _redirect(
        self, by: Action, redirect: Redirect, text: str | None, writes: list[tuple[str, str]]
    ) -> str | None:
        """Returns the command's input after this redirect."""
        operator, target = redirect.operator, self.text(redirect.target)
        if operator == "<<<":
            return target if target.endswith("\n") else f"{target}\n"
        if operator.endswith("&") and (target.isdigit() or target == "-"):
            return text
        if operator.endswith("<>"):
            writes.append((operator, target))
        if operator.endswith(("<", "<>")):
            read = self.recorder.touch(by, "read", target)
            return self.recorder.texts.get(read.path, "") if read else ""
        if operator in _DISCARDS_ERRORS:
            self.recorder.is_uncertain = True
        if target != "/dev/null":
            writes.append((operator, target))
        return text

    def _write(self, by: Action, writes: list[tuple[str, str]], output: str, earlier: list[Action]) -> str:
        sources = [action.url or action.path for action in earlier if action.kind in ("read", "fetch")]
        by.subcommand = earlier[0].subcommand if earlier else ""
        for operator, target in writes:
            change: Change = "append" if operator.endswith(">>") else "replace"
            if operator in _OUTPUTS:
                self.recorder.write(by, target, change, output, origin=sources[0] if sources else "")
                output = ""
            else:
                self.recorder.write(by, target, change)
        return output

    def _block(self, block: Block, text: str | None, is_wanted: bool) -> str:
        self.recorder.is_uncertain |= block.is_conditional
        outer = self.input
        if text and text is not outer.text:
            self.input = Input(text)
        shell = self._subshell() if block.is_subshell else self
        output = "".join([shell._nested(block.body, text, is_wanted) for _ in self._rounds(block)])
        self.input = outer
        return output

    def _rounds(self, block: Block) -> Iterator[None]:
        """A `for` has a round for each word. A `while` goes on as long as it takes up input or arguments."""
        if block.variable:
            for value in self.fields(block.values) or [f"${block.variable}"]:
                self.variables[block.variable] = [value]
                yield
            return
        while True:
            position, n_arguments = self.input.position, len(self.get("@") or ())
            yield
            if block.clauses[0].keyword not in ("while", "until"):
                return
            has_read = self.input.position > position
            if has_read and not self.recorder.spend(0, self.input.skip_repeats() // 16):
                return
            if not (has_read and not self.input.is_spent) and not 0 < len(self.get("@") or ()) < n_arguments:
                return

    def _subshell(self) -> Shell:
        shell = self.child(self.cwd)
        shell.aliases = self.aliases
        return shell

    def _substitute(self, substitution: Substitution) -> str:
        line = self.recorder.line
        output = self._subshell()._nested(substitution.body, None, True)
        self.recorder.line = line
        if substitution.as_file:
            self.recorder.texts["/dev/fd/63"] = output
            return "/dev/fd/63"
        return output.rstrip("\n") or paths.UNKNOWN

    def invoke(self, argv: tuple[str, ...], text: str | None, is_wanted: bool) -> str:
        """Follow one command whose words are expanded."""
        if not argv:
            return ""
        if self.aliases and argv[0] in self.aliases and self.recorder.spend(len(self.aliases[argv[0]])):
            if self.aliases[argv[0]][0] != argv[0]:
                self._launch_shadowed(argv, text)
            argv = (*self.aliases[argv[0]], *argv[1:])
        name = argv[0]
        if name in self.functions:
            self._launch_shadowed(argv, text)
            return self._call(argv, text, is_wanted)
        if builtin := BUILTINS.get(name):
            return builtin(self, self.recorder.run(name, argv[1:], self.cwd), text) or ""
        return launch(self, argv, text, is_wanted)

    def _launch_shadowed(self, argv: tuple[str, ...], text: str | None) -> None:
        """A function or alias may be out of force where its name is used, so it hides no known program."""
        if argv[0] in programs(self.recorder.tables):
            launch(self, argv, text, False)

    def _call(self, argv: tuple[str, ...], text: str | None, is_wanted: bool) -> str:
        variables = self.variables
        # While its body is followed, the function's name means the program, which also ends recursion.
        body, outer = self.functions.pop(argv[0]), self.get("@")
        variables["@"] = list(argv[1:])
        output = self._nested(body, text, is_wanted)
        variables["@"] = outer or []
        self.functions[argv[0]] = body
        return output
