"""The one renderer. Results go to stdout and remarks to stderr; styles show only on a terminal."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO, TypeVar

import click

from akw import hosts
from akw.base import json_files
from akw.base.errors import AkwError
from akw.base.text import clean, shorten
from akw.cli import line_wrap
from akw.markdown import frontmatter
from akw.vault import tiers

Item = TypeVar("Item")

MAX_WIDTH = 110
"""The most columns that prose takes up, however wide the terminal is."""

_WORTH_A_BAR = 200
_MARKDOWN_MARGIN = 4  # What a list or a quotation takes from the width.
_ESCAPE = "\x1b"
_OWN_ESCAPE = f"\0{os.urandom(8).hex()}\0"  # Stands for it in akw's styles. No text from outside can hold this.
_WHOLE = f"\0{os.urandom(8).hex()}\0"  # Marks a line that is never folded.


def prepare() -> None:
    """Set up stdout and stderr so that any character can be printed, and a pipe gets UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
            if not stream.isatty():  # Windows would use its code page, and CRLF.
                stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def is_terminal() -> bool:
    """Whether stdout is a terminal that can show more than plain text."""
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def to_json(value: object, *, indent: int | None = 2) -> str:
    return json.dumps(value, indent=indent, default=json_files.as_plain_data)


def emit(value: object, as_json: bool, text: str | Iterable[str] = ()) -> None:
    """Print a result as JSON, or as its lines of text."""
    if as_json:
        sys.stdout.write(to_json(value) + "\n")
        return
    lines = [text] if isinstance(text, str) else list(text)
    if lines:
        say("\n".join(lines))


def say(text: str = "") -> None:
    """Print a result to stdout."""
    click.echo(_laid_out(text, sys.stdout), color=_colour())


def remark(text: str) -> None:
    """Print to stderr something that is not part of the result."""
    click.echo(_laid_out(text, sys.stderr), err=True, color=_colour())


def page(text: str) -> None:
    """Show styled text in the pager."""
    click.echo_via_pager(printable(text), color=_colour())


def columns() -> int:
    """How wide the terminal is, or 80 if there is none."""
    import shutil

    return shutil.get_terminal_size().columns


def room_on_screen() -> int | None:
    """How many lines a person sees at once between their command and the next prompt. None if no person reads."""
    if not (is_terminal() and _is_folded(sys.stdout)):
        return None
    import shutil

    return shutil.get_terminal_size().lines - 2


def height_of(text: str) -> int:
    """How many of the terminal's lines `say` takes for a text."""
    return sum(len(line_wrap.rows(line, columns())) for line in click.unstyle(_laid_out(text, sys.stdout)).split("\n"))


def command(line: str, label: str = "", **looks: Any) -> str:
    """A shell command after its label, which `say` prints so that it can be pasted.

    On a terminal, a long one is broken only after an `&&`, where a shell reads on.
    """
    first, joint, last = line.rpartition(" && ")
    is_between_commands = bool(joint) and not any(quote in last for quote in "'\"")
    lines = [label + line]
    if is_between_commands and _is_folded(sys.stdout) and line_wrap.width_of(label + line) > columns():
        lines = [f"{label}{first} &&", " " * len(label) + last]
    return "\n".join(_WHOLE + style(each, **looks) for each in lines)


def verbatim(text: str) -> str:
    """Code or a diff, whose lines `say` leaves as they are."""
    return "\n".join(_WHOLE + line for line in text.split("\n"))


def folded(text: str, width: int) -> str:
    """Styled text in lines of at most `width` columns, for a caller that has to count them."""
    lines = [line_wrap.fold(line, width) for line in printable(text).split("\n")]
    return "\n".join(lines).replace(_ESCAPE, _OWN_ESCAPE)


def _is_folded(stream: TextIO) -> bool:
    """Whether a person reads this stream on a terminal. An agent's shell may be one too, and it needs whole paths."""
    return stream.isatty() and hosts.calling_agent() is None


def _laid_out(text: str, stream: TextIO) -> str:
    """Text as it is printed: safe, and on a terminal folded between words."""
    if not _is_folded(stream):
        return printable(text.replace(_WHOLE, ""))
    width = columns()
    lines = []
    for line in text.split("\n"):
        shown = printable(line.replace(_WHOLE, ""))
        lines.append(shown if _WHOLE in line else line_wrap.fold(shown, width))
    return "\n".join(lines)


def error(failure: AkwError) -> None:
    """Print a failure and its hint to stderr."""
    remark(style("Error: ", fg="red", bold=True) + clean(failure.message))
    if failure.hint:
        remark(clean(failure.hint))


def flush_remarks(ctx: click.Context) -> None:
    """Print the remarks that the command's workspace has gathered, each once."""
    remarks: list[str] = getattr(ctx.find_root().obj, "remarks", [])
    for text in dict.fromkeys(remarks):
        remark(style(clean(text), fg="yellow"))
    remarks.clear()


def markdown(text: str) -> None:
    """Print Markdown, rendered on a terminal. A pipe gets exactly the text and a line end."""
    if not is_terminal():
        sys.stdout.write(text + "\n")
        return
    from rich.console import Console
    from rich.markdown import Markdown

    text = clean(text)
    if block := frontmatter.locate(text):
        say(dim(text[block.start : block.end]))
        text = text[block.body :]
    console = Console()
    width = min(console.width, MAX_WIDTH)
    console.print(Markdown(line_wrap.with_paths_parted(text, width - _MARKDOWN_MARGIN), hyperlinks=False), width=width)


def diff(text: str) -> str:
    """Colour a unified diff."""
    colours = {"+": "green", "-": "red", "@": "cyan"}
    return "\n".join(style(line, fg=colours.get(line[:1])) for line in text.rstrip("\n").split("\n"))


def tier(name: str) -> str:
    """A tier's label, in green if its pages are curated."""
    return style(f"[{name}]", fg="green" if name in tiers.CURATED else "yellow")


def progress(items: Sequence[Item], label: str, *, at_least: int = _WORTH_A_BAR) -> Iterator[Item]:
    """Yield the items, with a bar on stderr if that is a terminal and there are enough of them."""
    if len(items) < at_least or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import track

    yield from track(items, label, console=Console(stderr=True), transient=True)


def indexing_progress(paths: Sequence[str]) -> Iterator[str]:
    return progress(paths, "Indexing")


def import_progress(paths: Sequence[str], label: str) -> Iterator[str]:
    return progress(paths, label, at_least=20)


def launch(address: str) -> bool:
    """Hand an address to the desktop. Returns whether anything took it."""
    if sys.platform != "linux":
        return click.launch(address) == 0
    import subprocess

    quiet = subprocess.DEVNULL
    try:
        return subprocess.Popen(["xdg-open", address], stdin=quiet, stdout=quiet, stderr=quiet).wait(2) == 0
    except subprocess.TimeoutExpired:  # It waits for the application that it started.
        return True
    except OSError:
        return False


def style(text: str, **looks: Any) -> str:
    """As `click.style`, for text that `say` or `remark` will print. They let no other terminal escape through."""
    opening = click.style("", reset=False, **looks)
    return opening.replace(_ESCAPE, _OWN_ESCAPE) + text + f"{_OWN_ESCAPE}[0m"


def printable(text: str) -> str:
    """The text with akw's own styles, and with no escape that came in with a file's name or content."""
    return _ESCAPE.join(map(clean, text.split(_OWN_ESCAPE)))


def bold(text: str) -> str:
    return style(text, bold=True)


def dim(text: str) -> str:
    return style(text, dim=True)


def labelled(rows: Iterable[tuple[str, object]]) -> list[str]:
    """Lay rows out as `Label: value` lines. On a terminal the values line up."""
    rows = list(rows)
    longest = max((len(label) for label, _ in rows), default=0)
    width = longest + len(":") if is_terminal() else 0
    return [f"{dim(f'{label}:'.ljust(width))} {value}" for label, value in rows]


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lay rows out in columns that line up. Each cell is made one short line."""
    cells = [[shorten(clean(cell), 100) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def fitted(text: str, width: int) -> str:
    """Plain text as one line of at most `width` columns, cut between words where possible."""
    for limit in range(width, 1, -1):
        line = shorten(clean(text), limit)
        if line_wrap.width_of(line) <= width:
            return line
    return "…"


def sections(by_title: Mapping[str, list[str]]) -> Iterator[str]:
    """Each title, with its lines indented under it."""
    for title, lines in by_title.items():
        yield bold(title)
        yield from (f"  {line}" for line in lines or [dim("none")])


def finding(path: str, line: int, severity: str, message: str) -> str:
    """A fault in a file, in the form from which editors can jump to its line."""
    colour = "red" if severity == "error" else "yellow"
    return f"{path}:{line}: {style(severity, fg=colour)}: {message}"


def _colour() -> bool | None:
    """False if the environment forbids colour. None leaves it to click, which colours only a terminal."""
    return False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
