"""`akw review`."""

import sys
from collections.abc import Iterator

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, is_ready, json_option, pass_space
from akw.review import proposal_page
from akw.workspace import Workspace


@click.command("review")
@click.option("--apply", "applying", is_flag=True, help="Carry out the decisions that were made in Obsidian.")
@click.option("--limit", type=click.IntRange(0), help="Items to list; 0 is all.  [default: 10, or all with --json]")
@curator_option
@json_option
@pass_space
def command(space: Workspace, applying: bool, limit: int | None, as_json: bool) -> None:
    """Go through all that waits on a person, best first.

    On a terminal it shows one item a screen. Elsewhere it lists them.

    \b
    Examples:
      akw review
      akw review --apply
    """
    from akw.review import inbox, obsidian

    if not is_ready(space, as_json, []):
        return
    if space.actor.is_curator and (untold := obsidian.untold(space)):
        space.remarks += untold
        obsidian.mark_told(space)
    if applying:
        applied = obsidian.apply(space)
        output.emit(applied, as_json, [each.sentence for each in applied] or "No decision is waiting to be applied.")
        if any(each.error for each in applied):
            raise click.exceptions.Exit(1)
        return
    waiting = inbox.items(space)
    if not as_json and waiting and output.is_terminal() and sys.stdin.isatty() and space.actor.is_curator:
        from akw.cli import review_screen

        review_screen.run(space, waiting)
        return
    shown = waiting[: limit or None] if as_json or limit is not None else waiting[: inbox.SHOWN]

    def lines() -> Iterator[str]:
        for item in shown:
            is_decided = item.status in (proposal_page.ACCEPTED, proposal_page.REJECTED)
            yield f"  [{item.kind}] {output.bold(item.title)}" + (
                f" ({item.status}; run `akw review --apply`)" if is_decided else ""
            )
            yield "    " + (f"evidence: {item.evidence} · seen {item.seen} · " if item.is_a_draft else "") + item.path
        yield f"{count(len(waiting), 'item')} waiting." if waiting else "Nothing is waiting."
        if sessions := inbox.session_drafts(space):
            yield f"{count(sessions, 'session draft')}: searchable, and not queued."

    output.emit(shown, as_json, lines())
