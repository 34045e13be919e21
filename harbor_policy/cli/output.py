"""Standard output, standard error and `--output`."""

import os
import sys

from harbor_policy.atomic import write_output
from harbor_policy.errors import UsageError
from harbor_policy.printable import escape_controls
from harbor_policy.report.workflow import inert


def pair_outputs(formats: list[str], outputs: list[str]) -> list[tuple[str, str]]:
    """Each `--format` with its `--output`. Of several, none may lack one, or the pairs would be a guess."""
    files = outputs or ["-"]
    if len(files) != len(formats):
        raise UsageError("give each --format its own --output; `--output -` is standard output")
    if len(set(map(os.path.realpath, files))) < len(files):
        raise UsageError("two formats would be written to the same --output")
    return list(zip(formats, files, strict=True))


def emit(text: str, output: str | None = None, *, commands: bool = False) -> bool:
    """Writes to a file, or to standard output. False if the reader has gone away, which is no error.

    Only text that is meant to hold `commands` for a CI runner can print any.
    """
    is_logged = output in (None, "-") and not commands
    data = (inert(text) if is_logged else text).encode("utf-8", "backslashreplace")
    if output not in (None, "-"):
        write_output(str(output), data)
        return True
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"standard output can't be written: {error.strerror}") from error
        return False
    return True


def complain(message: str) -> None:
    shown = "\n".join(map(escape_controls, message.split("\n")))
    print(inert(f"harbor-policy: {shown}"), file=sys.stderr)


def wants_colour(output: str | None = None) -> bool:
    return to_terminal(output) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def terminal_width(output: str | None = None) -> int | None:
    return (os.get_terminal_size().columns or None) if to_terminal(output) else None


def to_terminal(output: str | None) -> bool:
    return output in (None, "-") and sys.stdout.isatty()
