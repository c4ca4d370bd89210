"""`akw review` on a terminal: one item a screen, and one key to decide it."""

import os
import re
import shutil
import textwrap
from collections.abc import Callable, Iterator
from functools import partial

import click

from akw.base.errors import AkwError
from akw.base.text import clean, count, shorten
from akw.cli import output
from akw.markdown import links
from akw.pages import history
from akw.review import inbox
from akw.review.inbox_item import Detail, Item
from akw.workspace import Workspace

_KEYS = ("[a]ccept", "[m]erge", "re[p]lace", "[e]dit", "[r]eject", "[s]kip", "[u]ndo", "[d]iff", "[q]uit")
_BOOKKEEPING = (
    r"\+(?:(?:summary|project_id|date|evidence|seen|proposed_by|sessions|sources|approved_\w+|promoted_from):|  - )"
)
_EVIDENCE = {
    "user": ("the user said so", "green"),
    "agent": ("an agent said so", "yellow"),
    "none": ("unsupported", "red"),
}


def run(space: Workspace, waiting: list[Item]) -> None:
    at, notice, sessions = 0, "", inbox.session_drafts(space)
    done: list[tuple[int, str | None, str]] = []  # The item's place, the edit to undo, and what was done.
    while True:
        shown = None
        try:
            shown = inbox.detail(space, waiting[at]) if at < len(waiting) else None
        except AkwError as error:
            at, notice = at + 1, error.message
            continue
        is_a_pause = at and at % inbox.SHOWN == 0 and not notice.startswith("Undid")
        notice += f"  ({at} looked at; the rest can wait.)" if is_a_pause and shown else ""
        _draw(
            shown,
            f"{min(at + 1, len(waiting))} of {len(waiting)} · {count(sessions, 'session draft')} not queued",
            notice,
        )
        try:
            key, notice = click.getchar().lower(), ""
            if key in ("q", "\x1b") or (shown is None and key != "u"):
                break
            if key == "u" and done and done[-1][1]:
                history.undo(space, done[-1][1])
                at, _, undone = done.pop()
                notice = f"Undid: {undone}"
            elif shown and key in ("a", "m", "p", "r") and (act := _chosen(space, shown, key)):
                notice, edit_id = inbox.decide(space, act)
                done.append((at, edit_id, notice))
                at += 1
            elif shown and key == "e":
                click.edit(filename=os.path.join(space.locations.vault, shown.item.path))
            elif shown and key == "d":
                click.echo_via_pager(output.diff(shown.diff))
            elif key in ("s", " "):
                at += 1
        except (KeyboardInterrupt, EOFError):
            break
        except click.Abort:  # Ctrl-C at a question only takes the question back.
            continue
        except (AkwError, click.ClickException) as error:
            notice = click.style(clean(f"{error.message} {getattr(error, 'hint', '')}"), fg="red")
    click.clear()
    output.say("\n".join([*(said for _, _, said in done), f"{len(done)} decided, {len(waiting) - len(done)} waiting."]))


def _chosen(space: Workspace, shown: Detail, key: str) -> Callable[[], str] | None:
    """Any question is asked here, before the vault is locked."""
    if key == "a":
        return partial(inbox.accept, space, shown.item, shown.version)
    if key == "r":
        return partial(
            inbox.reject, space, shown.item, click.prompt("Reason (optional)", default="", show_default=False)
        )
    if not shown.item.is_a_draft:
        return None
    asked = (
        f"{'Merge into' if key == 'm' else 'Accept in place of'} (a related page's number, or a path; Enter to go back)"
    )
    chosen = click.prompt(asked, default="", show_default=False).strip(" \x1b")
    numbered = {str(number): each.path for number, each in enumerate(shown.related, 1)}
    how = {"into" if key == "m" else "supersedes": numbered.get(chosen, chosen)}
    return partial(inbox.accept, space, shown.item, shown.version, **how) if chosen else None


def _draw(shown: Detail | None, position: str, notice: str) -> None:
    width, height = shutil.get_terminal_size()
    width = min(width, 110)
    lines = [output.dim(f"akw review · {position}"), ""]
    if shown:
        lines += _described(shown, width)
        room, diff = max(height - len(lines) - 5, 2), [line[: width - 1] for line in _preview(shown)]
        if diff:
            lines.append(output.diff("\n".join(diff[:room])))
        if len(diff) > room:
            lines.append(output.dim(f"… {count(len(diff) - room, 'more line')}"))
        keys = re.sub(r"(?<=\[)\w", lambda key: click.style(key[0], bold=True, fg="cyan"), " ".join(_KEYS))
    else:
        lines, keys = [*lines, "That was the last one."], "u to undo, any other key to finish"
    click.clear()
    output.say("\n".join([*lines, "", *([notice] if notice else []), keys]))


def _preview(shown: Detail) -> list[str]:
    """A new page's bookkeeping would fill the screen before its text. `d` shows it all."""
    lines = shown.diff.split("\n")[1:-1]
    if not shown.item.is_a_draft or lines.count("+---") < 2:
        return lines
    end = lines.index("+---", lines.index("+---") + 1)
    return [line for line in lines[:end] if not re.match(_BOOKKEEPING, line)] + lines[end:]


def _described(shown: Detail, width: int) -> Iterator[str]:
    def wrapped(text: str, indent: str = "") -> list[str]:
        return textwrap.wrap(clean(text), width - 1, initial_indent=indent, subsequent_indent=indent, max_lines=5)

    item = shown.item
    words, colour = _EVIDENCE[item.evidence]
    yield output.bold(shorten(item.title, width - 1))
    support = [click.style(words, fg=colour), f"seen in {count(item.seen, 'session')}"] if item.is_a_draft else []
    yield " · ".join([item.kind, item.project or "no project", *support])
    yield from ["", *wrapped(shown.text)] if shown.text.rstrip(".") != item.title else []
    for quotation in shown.quotations[:2]:
        yield ""
        yield from (click.style(line, italic=True) for line in wrapped(f"“{quotation.text}”", "  "))
        yield "  " + output.dim(
            shorten(f"— {quotation.speaker}, {links.name_of(links.target_of(quotation.link))}", width - 3)
        )
    for warning in shown.warnings:
        yield from ["", *(click.style(line, fg="yellow") for line in wrapped(warning))]
    sections = {
        "Similar claims": [f"{output.tier(each.tier)} {shorten(each.claim, width - 24)}" for each in shown.similar],
        "Related pages": [f"{at}. {shorten(each.path, width - 6)}" for at, each in enumerate(shown.related, 1)],
    }
    yield ""
    yield from output.sections({title: lines for title, lines in sections.items() if lines})
    yield output.bold("Accepting would make this change")
