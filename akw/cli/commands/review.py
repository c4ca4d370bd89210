"""`akw review`: go through all that waits on a person."""

import sys
from typing import TYPE_CHECKING

import click

from akw.base.text import count
from akw.cli import output, rule_text
from akw.cli.options import curator_option, is_ready, json_option, pass_space
from akw.review import proposal_page
from akw.workspace import Workspace

if TYPE_CHECKING:
    from akw.review.inbox_item import Item
    from akw.review.inbox_order import Order


@click.command("review")
@click.option("--apply", "applying", is_flag=True, help="Carry out the decisions that were made in Obsidian.")
@click.option("--still-true", metavar="PAGE", default="", help="Clear a page's stale mark. Only a person may.")
@click.option("--project", default="", help="Only this project's items.  [default: all, with this folder's first]")
@click.option("--limit", type=click.IntRange(0), help="Items to list; 0 is all.  [default: 10, or all with --json]")
@curator_option
@json_option
@pass_space
def command(space: Workspace, applying: bool, still_true: str, project: str, limit: int | None, as_json: bool) -> None:
    """Go through all that waits on a person, this project's first.

    On a terminal it shows one item a screen. Elsewhere it lists them.

    \b
    Examples:
      akw review
      akw review --project shop
      akw review --apply
      akw review --still-true 2_knowledges/patterns/deploy.md
    """
    from akw.pages.find import find_page
    from akw.review import inbox, inbox_rules, inbox_stale, obsidian
    from akw.review.inbox_order import Order

    if project and (applying or still_true):
        raise click.UsageError("--project chooses what is shown, so it does not go with --apply or --still-true.")
    if not is_ready(space, as_json, []):
        return
    if still_true:
        path = find_page(space, still_true)
        sentence = inbox_stale.confirm(space, path)
        output.emit([obsidian.Applied(path, "confirmed", path)], as_json, sentence)
        return
    untold = obsidian.untold(space) if space.actor.is_curator else []
    if untold:
        space.remarks += untold
        obsidian.mark_told(space)
    if applying:
        applied = obsidian.apply(space)
        inbox.add_found(space)
        output.emit(applied, as_json, [each.sentence for each in applied] or "No decision is waiting to be applied.")
        if any(each.error for each in applied):
            raise click.exceptions.Exit(1)
        return
    every = inbox.items(space)
    order = Order.of(space, project)
    waiting = every if as_json and not project else order.arranged(every)
    is_interactive = not as_json and output.is_terminal() and sys.stdin.isatty()
    stale = [] if as_json else order.arranged(list(inbox_stale.items(space)))
    if (waiting or stale) and is_interactive and space.actor.is_curator:
        from akw.cli import review_screen

        review_screen.run(space, waiting + stale, order)
        return
    if limit is None:
        limit = 0 if as_json else inbox.SHOWN
    shown = [inbox_rules.with_rule(space, item) for item in waiting[: limit or None]]
    if as_json:
        output.emit(shown, as_json)
        return
    lines = [line for item in shown for line in _item_lines(item)]
    lines.append(_totals(every, order))
    if len(shown) < len(waiting):
        space.remarks.append(f"{len(waiting) - len(shown):,} more left out. `akw review --limit 0` lists all.")
    if sessions := inbox.count_session_drafts(space):
        lines.append(f"{count(sessions, 'session draft')}: searchable, and not queued.")
    if stale:
        lines.append(
            f"{count(len(stale), 'stale page')}, not queued. If one holds, run `akw review --still-true PAGE`."
        )
        lines += [f"  {item.path}" for item in stale[: limit or None]]
    output.say("\n".join(lines))


def _totals(every: list["Item"], order: "Order") -> str:
    """How many items wait, and how many of them are this project's."""
    own = sum(map(order.is_own, every))
    others = len(every) - own
    listed = own if order.is_alone else len(every)
    total = f"{count(listed, 'item')} waiting" if listed else "Nothing is waiting"
    if not others or order.project is None:
        return f"{total}."
    if order.is_alone:
        return f"{total} in {order.project.name}. Without --project, {others:,} more."
    return f"{total}. {own:,} in {order.project.name}, then {others:,} in other projects."


def _item_lines(item: "Item") -> list[str]:
    heading = f"  [{item.kind}] {output.bold(item.title)}"
    if item.status in (proposal_page.ACCEPTED, proposal_page.REJECTED):
        heading += f" ({item.status}; run `akw review --apply`)"
    support = f"evidence: {item.evidence} · seen {item.seen} · " if item.is_a_draft else ""
    if item.imported_from:
        support = f"from {item.imported_from} · "
    if item.personal:
        support += "personal · "
    rules = rule_text.lines("Rule", item.rule) + rule_text.lines("Offered rule", item.offer)
    return [heading, *(f"    {line}" for line in (support + item.path, *item.warnings, *rules))]
