"""How `akw import` and `akw setup` print what a history holds, in one screen."""

from typing import TYPE_CHECKING, NamedTuple

from akw.base.text import clean, count
from akw.cli import line_wrap, output

if TYPE_CHECKING:
    from akw.importer.findings import Findings, Said
    from akw.known_errors.list import KnownError

SCREEN = 23
"""The lines of a small terminal, less one for the next prompt."""
WIDTH = 80


class _Layout(NamedTuple):
    items: int
    lines_each: int
    has_gaps: bool = False
    shows_hit: bool = False


_ROOMIEST_FIRST = (
    _Layout(items=3, lines_each=2, has_gaps=True, shows_hit=True),
    _Layout(items=2, lines_each=2, has_gaps=True, shows_hit=True),
    _Layout(items=2, lines_each=2, shows_hit=True),
    _Layout(items=2, lines_each=2),
    _Layout(items=2, lines_each=1),
    _Layout(items=1, lines_each=1),
)


def lines(found: "Findings", *, room: int) -> list[str]:
    """The findings, in the fullest layout that fits `room` lines, or else in the shortest."""
    layouts = [_laid_out(found, layout) for layout in _ROOMIEST_FIRST]
    return next((each for each in layouts if len(each) <= room), layouts[-1])


def next_step(found: "Findings") -> str:
    review = output.bold("akw review")
    if not found.waiting:
        return f"Next: work with your agent as usual. What you teach it will wait in {review}."
    return f"Next: run {review} to keep or drop {count(found.waiting, 'finding')}, with one key each."


def _laid_out(found: "Findings", layout: _Layout) -> list[str]:
    blocks = [_projects(found.projects)] if found.projects else []
    if found.errors:
        errors = [line for error in found.errors[: layout.items] for line in _error(error)[: layout.lines_each]]
        blocks.append([output.bold("Errors that keep coming back"), *errors])
    if said := found.said[: layout.items]:
        is_repeated = all(each.sessions > 1 for each in said)
        heading = "Things that you keep saying" if is_repeated else "Things that you said, and need not say again"
        blocks.append([output.bold(heading), *(line for each in said for line in _said(each, layout.lines_each))])
    if found.search:
        hit = found.search.hit
        where = " · ".join(filter(None, [hit.date, output.fitted(hit.project or "", 20)]))
        title = output.fitted(hit.title, WIDTH - line_wrap.width_of(f"  finds “” · {where}"))
        search = output.command(f"akw search {found.search.query}", bold=True)  # Its words are letters and digits.
        blocks.append([f"Try a search: {search}"])
        if layout.shows_hit:
            blocks[-1].append(output.dim(f"  finds “{title}” · {where}"))
    gap = [""] if layout.has_gaps else []
    return [line for block in blocks for line in block + gap]


def _projects(sessions: dict[str, int]) -> list[str]:
    opening = f"Found {count(sum(sessions.values()), 'session')} in {count(len(sessions), 'project')}: "
    return [output.fitted(opening + ", ".join(sessions), WIDTH)]


def _error(error: "KnownError") -> list[str]:
    often = f"{count(error.sessions, 'session'):>13}  "
    room = WIDTH - len(often)
    shown = [output.dim(often) + output.fitted(error.lines[0], room)]
    if error.mended:
        shown.append(" " * len(often) + output.dim(output.fitted(f"Worked: {_fix(error)}", room)))
    return shown


def _fix(error: "KnownError") -> str:
    """What worked. This screen has no line for the command that failed, so "instead" must name it."""
    before, instead, after = error.fix.partition("` instead")
    if instead and error.command and not after.startswith(" of "):
        return f"{before}{instead} of `{error.command}`{after}"
    return error.fix


def _said(said: "Said", most_lines: int) -> list[str]:
    often = f" ({count(said.sessions, 'session')})" if said.sessions > 1 else ""
    room = WIDTH - len(f"  “”{often}")
    *shown, last = line_wrap.fold(" ".join(clean(said.claim).split()), room).split("\n", most_lines - 1)
    quoted = "\n   ".join(output.fitted(line, room) for line in [*shown, last])
    return f"  “{quoted}”{output.dim(often)}".split("\n")
