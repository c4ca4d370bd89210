"""Commands that turn drafts into knowledge, and keep it sound."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from akw.base.text import count, shorten
from akw.cli import output
from akw.cli.options import complete_path, curator_option, is_ready, json_option, pass_space, text_or_stdin
from akw.curation import proposals, proposing
from akw.workspace import Workspace

_global_option = click.option("--global", "is_global", is_flag=True, help="It holds in every project.")


@click.command()
@click.argument("claim")
@click.option("--title", default="", help="By default, the claim's first sentence.")
@click.option("--kind", type=click.Choice(proposals.KINDS), default="fact", show_default=True)
@click.option("--quote", default="", help="The exact words that support it. akw looks up who said them.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it depends on. It may be repeated.")
@click.option("--supersedes", default="", metavar="PAGE", help="The curated page that it replaces.")
@click.option("-p", "--project", default="", help="By default, this folder's.")
@_global_option
@click.option("--session", default="", metavar="ID", help="The session that it comes from, if not the caller's.")
@json_option
@pass_space
def propose(space: Workspace, /, claim: str, as_json: bool, **options: Any) -> None:
    """Propose one claim for the curator to accept as knowledge.

    \b
    Example:
      akw propose "Drain the queue before a deploy" --kind preference --quote "always drain the queue first"
    """
    done = proposing.propose(space, proposing.Request(text_or_stdin(claim), **options))
    facts = f"evidence: {done.evidence}, seen in {count(done.seen, 'session')}"
    said = {
        proposing.CREATED: f"Proposed: {done.path} ({facts})",
        proposing.JOINED: f"Already proposed: {done.path} ({facts})",
        proposing.CURATED: f"Already curated: {done.path}",
        proposing.REJECTED: f"Rejected before: {done.path}\nReason: {done.reason or 'none given'}",
    }
    lines = [said[done.outcome], *(["Similar, but not the same:"] if done.similar else [])]
    lines += [
        f"  {output.tier(each.tier)} {shorten(each.claim, 100)}  {output.dim(each.path)}" for each in done.similar
    ]
    output.emit(done, as_json, lines)


@click.command()
@click.option("--apply", "applying", is_flag=True, help="Carry out the decisions that were made in Obsidian.")
@click.option("--limit", type=click.IntRange(0), help="Items to list; 0 is all.  [default: 10, or all with --json]")
@curator_option
@json_option
@pass_space
def review(space: Workspace, applying: bool, limit: int | None, as_json: bool) -> None:
    """Go through all that waits on a person, best first.

    On a terminal it shows one item a screen. Elsewhere it lists them.

    \b
    Examples:
      akw review
      akw review --apply
    """
    from akw.curation import decisions, inbox

    if not is_ready(space, as_json, []):
        return
    if space.actor.is_curator and (untold := decisions.untold(space)):
        space.remarks += untold
        decisions.mark_told(space)
    if applying:
        applied = decisions.apply(space)
        output.emit(applied, as_json, [each.sentence for each in applied] or "No decision is waiting to be applied.")
        if any(each.error for each in applied):
            raise click.exceptions.Exit(1)
        return
    waiting = inbox.items(space)
    if not as_json and waiting and output.is_terminal() and sys.stdin.isatty() and space.actor.is_curator:
        from akw.cli import reviewing

        reviewing.run(space, waiting)
        return
    shown = waiting[: limit or None] if as_json or limit is not None else waiting[: inbox.SHOWN]

    def lines() -> Iterator[str]:
        for item in shown:
            is_decided = item.status in (proposals.ACCEPTED, proposals.REJECTED)
            yield f"  [{item.kind}] {output.bold(item.title)}" + (
                f" ({item.status}; run `akw review --apply`)" if is_decided else ""
            )
            yield "    " + (f"evidence: {item.evidence} · seen {item.seen} · " if item.is_a_draft else "") + item.path
        yield f"{count(len(waiting), 'item')} waiting." if waiting else "Nothing is waiting."
        if sessions := inbox.session_drafts(space):
            yield f"{count(sessions, 'session draft')}: searchable, and not queued."

    output.emit(shown, as_json, lines())


@click.command()
@click.argument("path", shell_complete=complete_path)
@click.option("--to", default="", metavar="PAGE", help="Its new path or folder. By default, one that suits its kind.")
@click.option("--into", default="", metavar="PAGE", help="Add it to the end of this curated page instead.")
@click.option("-p", "--project", default="", help="The project whose briefing it joins, if not its own.")
@_global_option
@click.option("--supersedes", default="", metavar="PAGE", help="The curated page that it replaces.")
@click.option("--force", is_flag=True, help="Supersede a page even though it was edited after the proposal.")
@curator_option
@json_option
@pass_space
def promote(space: Workspace, /, path: str, into: str, as_json: bool, **options: Any) -> None:
    """Accept a draft as knowledge or as a skill. The curator's.

    Links to it keep working, and `akw memory undo` takes it back.

    \b
    Example:
      akw promote 1_drafts/2_knowledges/drain-the-queue-3fa9.md --to 2_knowledges/patterns/
    """
    from akw.curation import promoting

    if into and (any(options[name] for name in ("to", "project", "is_global", "supersedes"))):
        raise click.UsageError("--into goes with none of --to, --project, --global and --supersedes.")
    done = promoting.merge(space, path, into) if into else promoting.promote(space, path, **options)
    lines = [f"{done.action.capitalize()}: {done.source} → {done.path}"]
    output.emit(done, as_json, lines + ([f"It supersedes {done.superseded}."] if done.superseded else []))


@click.command()
@click.argument("path", shell_complete=complete_path)
@click.option("--reason", default="", help="An agent that proposes it again is told this.")
@curator_option
@json_option
@pass_space
def reject(space: Workspace, path: str, reason: str, as_json: bool) -> None:
    """Turn a draft down, for good unless undone. The curator's.

    \b
    Example:
      akw reject 1_drafts/2_knowledges/never-use-chrome-77c1.md --reason "I never said that"
    """
    from akw.curation import promoting

    done = promoting.reject(space, path, reason)
    output.emit(done, as_json, f"Rejected: {done.source} → {done.path}")


@click.command()
@click.argument("page", shell_complete=complete_path)
@json_option
@pass_space
def links(space: Workspace, page: str, as_json: bool) -> None:
    """Show a page's links, its backlinks and related pages.

    \b
    Example:
      akw links 2_knowledges/patterns/drain-the-queue.md
    """
    from akw.curation import neighbours

    found = neighbours.around(space, space.find_page(page))
    sections = {
        "Links": [
            f"{each.path or f'{each.target} (broken)'}  {output.dim(f'line {each.line}')}" for each in found.links
        ],
        "Backlinks": [f"{each.path}  {output.dim(f'line {each.line}')}" for each in found.backlinks],
        "Related": [f"{each.path}  {output.dim(shorten(each.title, 60))}" for each in found.related],
    }
    output.emit(found, as_json, output.sections(sections))


@click.command()
@json_option
@pass_space
def lint(space: Workspace, as_json: bool) -> None:
    """Find broken links, duplicates, stale pages, secrets and other faults. It exits 1 on an error.

    \b
    Example:
      akw lint
    """
    from akw.curation import linting

    findings = linting.lint(space)
    errors = sum(each.severity == "error" for each in findings)
    lines = [output.finding(each.path, each.line, each.severity, f"{each.message} [{each.rule}]") for each in findings]
    total = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."
    output.emit(findings, as_json, [*lines, total if findings else "No faults found."])
    if errors:
        raise click.exceptions.Exit(1)
