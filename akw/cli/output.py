"""The one renderer. Results go to stdout and remarks to stderr; styles show only on a terminal."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import click

from akw.base import json_files
from akw.base.errors import AkwError
from akw.base.text import clean, shorten
from akw.markdown import frontmatter
from akw.vault import tiers

Item = TypeVar("Item")

_WORTH_A_BAR = 200


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
            if not stream.isatty():  # Windows would use its code page, and CRLF.
                stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def is_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def to_json(value: object, *, indent: int | None = 2) -> str:
    return json.dumps(value, indent=indent, default=json_files.as_plain_data)


def emit(value: object, as_json: bool, text: str | Iterable[str] = ()) -> None:
    """Print a result as JSON, or as its lines of text."""
    if as_json:
        sys.stdout.write(to_json(value) + "\n")
    elif lines := [text] if isinstance(text, str) else list(text):
        say("\n".join(lines))


def say(text: str = "") -> None:
    click.echo(text, color=_colour())


def remark(text: str) -> None:
    click.echo(text, err=True, color=_colour())


def error(failure: AkwError) -> None:
    remark(click.style("Error: ", fg="red", bold=True) + clean(failure.message))
    if failure.hint:
        remark(clean(failure.hint))


def flush_remarks(ctx: click.Context) -> None:
    remarks: list[str] = getattr(ctx.find_root().obj, "remarks", [])
    for text in dict.fromkeys(remarks):
        remark(click.style(clean(text), fg="yellow"))
    remarks.clear()


def markdown(text: str) -> None:
    """Rendered on a terminal. Piped, it is exactly the text and a line end."""
    if not is_terminal():
        sys.stdout.write(text + "\n")
        return
    from rich.console import Console
    from rich.markdown import Markdown

    text = clean(text)
    if block := frontmatter.locate(text):
        say(dim(text[block.start : block.end]))
    console = Console()
    console.print(Markdown(text[block.body if block else 0 :], hyperlinks=False), width=min(console.width, 110))


def diff(text: str) -> str:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    return "\n".join(click.style(line, fg=colours.get(line[:1])) for line in text.rstrip("\n").split("\n"))


def tier(name: str) -> str:
    return click.style(f"[{name}]", fg="green" if name in tiers.CURATED else "yellow")


def progress(items: Sequence[Item], label: str, *, at_least: int = _WORTH_A_BAR) -> Iterator[Item]:
    """The items, with a bar on stderr if that is a terminal and there are enough of them."""
    if len(items) < at_least or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import track

    yield from track(items, label, console=Console(stderr=True), transient=True)


def indexing_progress(paths: Sequence[str]) -> Iterator[str]:
    return progress(paths, "Indexing")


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


def bold(text: str) -> str:
    return click.style(text, bold=True)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def labelled(rows: Iterable[tuple[str, object]]) -> list[str]:
    """`Label: value` lines. On a terminal the values line up."""
    rows = list(rows)
    width = max((len(label) for label, _ in rows), default=0) + 1 if is_terminal() else 0
    return [f"{dim(f'{label}:'.ljust(width))} {value}" for label, value in rows]


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns that line up. Each cell is made one short line."""
    cells = [[shorten(clean(cell), 100) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def sections(by_title: Mapping[str, list[str]]) -> Iterator[str]:
    for title, lines in by_title.items():
        yield bold(title)
        yield from (f"  {line}" for line in lines or [dim("none")])


def finding(path: str, line: int, severity: str, message: str) -> str:
    """In the form that editors can jump from."""
    return f"{path}:{line}: {click.style(severity, fg='red' if severity == 'error' else 'yellow')}: {message}"


def _colour() -> bool | None:
    return False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
