"""How the commands print search hits."""

import re
from collections.abc import Iterator
from itertools import accumulate

import click
from click.core import ParameterSource

from akw.base.text import shorten
from akw.cli import output
from akw.search import snippets
from akw.search.hit import Hit

_INDENT = "    "


def as_json(hits: list[Hit]) -> list[dict[str, object]]:
    """The hits as `akw search --json` prints them. The key `why` is there only under `--explain`."""
    return [hit.as_json(without=() if hit.why else ("why",)) for hit in hits]


def as_text(hits: list[Hit]) -> Iterator[str]:
    """The hits as lines of text. Capture knows them by this shape, and so does not store an agent's repeat of them."""
    if not hits:
        yield "No results found."
        return
    for hit in hits:
        yield from _lines(hit)
    yield f"{len(hits)} {'result' if len(hits) == 1 else 'results'}."


def for_one_screen(hits: list[Hit], remarks: list[str]) -> list[str]:
    """As `as_text`, but a person's terminal gets only what it holds, so that the best hit does not scroll away.

    The best hits are whole, and those after them have a line each. A --limit that was typed shows all in full.
    """
    lines = list(as_text(hits))
    room = output.room_on_screen()
    is_limit_typed = click.get_current_context().get_parameter_source("limit") != ParameterSource.DEFAULT
    if room is None or is_limit_typed or len(hits) < 2:
        return lines
    room -= sum(map(output.height_of, remarks))
    if output.height_of("\n".join(lines)) <= room:
        return lines
    room -= 1  # For the count.
    whole = ["\n".join(_lines(hit)) for hit in hits]
    heights = list(accumulate(map(output.height_of, whole)))
    fitting = max(sum(height <= room for height in heights), 1)
    brief = [_one_line(hit) for hit in hits[fitting:]][: max(room - heights[fitting - 1], 0)]
    total = f"{fitting} of {len(hits)} results in full. Add `--limit {len(hits)}` to see them all."
    return [*whole[:fitting], *brief, total]


def _lines(hit: Hit) -> Iterator[str]:
    yield f"  {output.tier(hit.tier)} {output.style(hit.path, fg='cyan')}"
    place = f"turn {hit.turn}, line {hit.line}" if hit.turn else f"line {hit.line}"
    facts = " · ".join(filter(None, [hit.trust, hit.source_label, hit.date, hit.project, place]))
    yield f"{_INDENT}{output.bold(shorten(hit.title, 100))} {output.dim(f'· {facts}')}"
    for caveat in hit.caveats:
        yield _INDENT + output.style(caveat, fg="yellow")
    if text := hit.snippet or hit.summary:
        yield _INDENT + _highlighted(text, hit.matched)
    if hit.correction:
        yield _INDENT + output.style(f"{hit.correction_label} {hit.correction}", fg="yellow")
    if hit.resume:
        yield output.command(hit.resume, f"{_INDENT}Resume: ", dim=True)
    if hit.resume_note:
        yield _INDENT + output.dim(hit.resume_note)
    yield from (f"{_INDENT}  {output.dim(reason)}" for reason in hit.why)
    yield ""


def _one_line(hit: Hit) -> str:
    day = f" · {hit.date}" if hit.date else ""
    title = output.fitted(hit.title, output.columns() - len(f"  [{hit.tier}] {day}"))
    return f"  {output.tier(hit.tier)} {title}{output.dim(day)}"


def _highlighted(line: str, words: list[str]) -> str:
    if not words:
        return line
    return re.sub(
        snippets.pattern_for(words), lambda match: output.style(match[0], fg="magenta", bold=True), line, flags=re.ASCII
    )
