"""How the commands print search hits."""

import re
from collections.abc import Iterator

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
        yield from (f"{_INDENT}  {output.dim(reason)}" for reason in hit.why)
        yield ""
    yield f"{len(hits)} {'result' if len(hits) == 1 else 'results'}."


def _highlighted(line: str, words: list[str]) -> str:
    if not words:
        return line
    return re.sub(
        snippets.pattern_for(words), lambda match: output.style(match[0], fg="magenta", bold=True), line, flags=re.ASCII
    )
