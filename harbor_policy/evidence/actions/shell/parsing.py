"""Shell text to a `Script`, by the cheapest route that reads it correctly."""

import re
from collections.abc import Callable
from functools import lru_cache

from harbor_policy.evidence.actions import bounds
from harbor_policy.evidence.actions.bounds import LimitExceeded
from harbor_policy.evidence.actions.shell.heredocs import Heredoc, as_quoted_word, lift, needs_lifting
from harbor_policy.evidence.actions.shell.lowering import Lowering
from harbor_policy.evidence.actions.shell.plain import read_plain, salvage
from harbor_policy.evidence.actions.shell.tree import (
    HOLE,
    TEXT_INPUT,
    Command,
    Part,
    Pipeline,
    Quoted,
    Script,
    Substitution,
)
from harbor_policy.evidence.actions.shell.words import QUOTED
from harbor_policy.evidence.actions.syntax import Parsed, parse_shell

_EXPANDS = re.compile(r"[$`]")
_NOT_CODE = re.compile(rf"{QUOTED}|\\.|(?<!\S)#[^\n]*+", re.S)
_BRACKET = re.compile(
    r"(?:^|[;&|()]|\b(?:then|do|else))[ \t]*+(?:(if|for|while|until|case|\{)|fi|done|esac|\})(?![^\s;&|)])",
    re.M,
)

Syntax = Callable[[str], Parsed]


def parse(text: str) -> Script:
    """Never raises: what could not be read is named in the script's `gap`."""
    return _parse_short(text) if len(text) <= bounds.CACHED_CHARACTERS else _parse_long(text)


def parse_exactly(text: str) -> Script:
    """Like `parse`, but slower, for a script whose branches and statuses matter too."""
    return _parse(text, _exactly)


def _quickly(text: str) -> Parsed:
    parsed = parse_shell(text)
    return _exactly(text) if parsed.root.has_error else parsed


def _exactly(text: str) -> Parsed:
    from harbor_policy.evidence.actions.shell.masking import parse_masked  # Most trials never need it.

    return parse_masked(text)


def _parse(text: str, syntax: Syntax = _quickly) -> Script:
    if "\0" in text or HOLE in text or TEXT_INPUT in text:
        text = text.replace("\0", "").replace(HOLE, "_").replace(TEXT_INPUT, "_")  # The shell drops NUL.
    if "\r" in text and text.count("\r\n") == text.count("\n") and "\\\r" not in text:
        text = text.replace("\r\n", "\n")  # Otherwise, a carriage return may decide where a command ends.
    script = Script()
    holes: list[Part] = []
    unended = ""
    if needs_lifting(text):
        lifted = lift(text)
        text, script.awaits, unended = lifted.text, lifted.awaits, lifted.unended
        holes = [_input(heredoc, script, syntax) for heredoc in lifted.heredocs]
    script.body = _body(text, holes, script, syntax)
    if script.gap == "syntax":
        script.body += salvage(unended, [])  # What looks like a heredoc that never ends may be commands.
        script.awaits = script.awaits or lift(text).awaits or "\n" * is_open(text)
    return script


_parse_short = lru_cache(maxsize=512)(_parse)
_parse_long = lru_cache(maxsize=4)(_parse)


def _body(text: str, holes: list[Part], script: Script, syntax: Syntax, depth: int = 0) -> list[Pipeline]:
    try:
        body = read_plain(text, holes)
        if body is not None:
            return body
        parsed = syntax(text)
        if not parsed.root.has_error:
            lowering = Lowering(
                parsed, holes, lambda inner, depth: _body(inner, holes, script, syntax, depth), depth
            )
            return lowering.body(parsed.root.children)
        script.gap, script.gap_cause = "syntax", "the shell command does not parse"
        script.gap_line = script.gap_line or _faulty_line(parsed)
    except LimitExceeded as error:
        script.gap, script.gap_cause = "limit", str(error)
    return salvage(text, holes)


def _faulty_line(parsed: Parsed) -> int:
    node = parsed.root
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    # An error can span the sound statements before it. The first loose keyword is where it begins.
    loose = (child for child in node.children if not child.is_named and child.type not in (";", "&"))
    return next(loose, node).start_point[0] + 1


def _input(heredoc: Heredoc, script: Script, syntax: Syntax) -> Part:
    if not heredoc.expands or not _EXPANDS.search(heredoc.body):
        return heredoc.body
    body = _body(f": {as_quoted_word(heredoc.body)}", [], script, syntax)
    stage = body[0].stages[0]
    if len(body) > 1:  # It was salvaged, and its substitutions stand before it.
        return Quoted((heredoc.body, Substitution(body[:-1])))
    if not isinstance(stage, Command) or len(stage.words) != 2:
        return heredoc.body
    word = stage.words[1]
    return word if isinstance(word, str) else Quoted(word)


def is_open(text: str) -> bool:
    if text.rstrip().endswith(("|", "&&", "\\")):
        return True
    return sum(1 if opener else -1 for opener in _BRACKET.findall(_NOT_CODE.sub("_", text))) > 0
