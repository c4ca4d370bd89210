"""Commands that keep the data folder in order."""

import click

from akw.base import clock
from akw.base.text import count
from akw.cli import output
from akw.cli.options import (
    NOT_INITIALISED,
    complete_path,
    curator_option,
    dry_run_option,
    is_ready,
    json_option,
    pass_space,
)
from akw.curation import archive as archiving
from akw.install import status as counting
from akw.workspace import Workspace

_DAYS = click.IntRange(0, 100_000)


@click.command()
@json_option
@pass_space
def status(space: Workspace, as_json: bool) -> None:
    """Count what the data folder holds.

    \b
    Example:
      akw status --json
    """
    found = counting.status(space)
    groups, pending = found.groups, found.pending
    incomplete = f"{groups.orphaned} orphan, {groups.closed_no_draft_segments} closed-no-draft"
    rows = {
        "Data directory": found.data_dir,
        "Projects": found.projects,
        "Groups": f"{groups.total} total, {groups.open} open, {groups.orphaned} orphaned",
        "Turns": found.turns,
        "Last capture": f"{clock.to_minute(found.last_capture)} UTC" if found.last_capture else "nothing yet",
        "Session drafts": f"{pending.unarchived_session_drafts} before today, {found.pages['session_draft']} in all",
        "Incomplete": f"{pending.incomplete_segments} ({incomplete})",
        "Knowledge pages": found.pages["knowledge"],
        "Skills pages": found.pages["skill"],
        "Agents pages": found.pages["agent"],
        "Search index": "built" if found.index_built else "not built yet; the first search builds it",
    }
    lines = output.labelled(rows.items()) + (
        ["\nRun `akw recover` to close and write them up."] if pending.incomplete_segments else []
    )
    output.emit(found, as_json, lines if found.initialized else NOT_INITIALISED)


@click.command()
@click.argument("path", shell_complete=complete_path)
@curator_option
@json_option
@pass_space
def archive(space: Workspace, path: str, as_json: bool) -> None:
    """Move a session draft to the archive, out of default search. The curator's.

    \b
    Example:
      akw archive 1_drafts/sessions/shop/2026-05-04-workers-1adf9d.md
    """
    moved = archiving.archive(space, path)
    output.emit(moved, as_json, f"Archived: {moved.source} → {moved.target}")


@click.command()
@click.option(
    "--idle-minutes", type=click.IntRange(0, 10**7), help="Also close any segment that has been silent this long."
)
@dry_run_option
@json_option
@pass_space
def recover(space: Workspace, idle_minutes: int | None, dry_run: bool, as_json: bool) -> None:
    """Close the segments of sessions that died, write their drafts, and release their tasks.

    A session is dead when its host's process is gone. Where no process is known, 30 minutes of silence counts; with
    the process still running, a day.

    \b
    Example:
      akw recover --dry-run
    """
    from akw.capture import recovery
    from akw.work import tasking

    if not is_ready(space, as_json, recovery.Recovered([], [], dry_run)):
        return
    done = recovery.recover(space, idle_minutes=idle_minutes, dry_run=dry_run)
    wrote, closed = ("[dry-run] would write", "[dry-run] would close") if dry_run else ("Wrote", "Closed")
    lines = [f"{wrote} stub: {path}" for path in done.drafts] + ([""] if done.drafts else [])
    released = tasking.release_dead(space, dry_run=dry_run)
    lines += [
        f"{'[dry-run] would release' if dry_run else 'Released'} task {each.short_id}: {each.title}"
        for each in released
    ]
    lines.append(
        f"{closed} {len(done.closed)} orphan(s); {'write' if dry_run else 'wrote'} {len(done.drafts)} stub draft(s)."
    )
    output.emit(vars(done) | {"released": [each.id for each in released]}, as_json, lines)


@click.command()
@click.option("--force", is_flag=True, help="Build the index again from nothing.")
@json_option
@pass_space
def reindex(space: Workspace, force: bool, as_json: bool) -> None:
    """Bring the index up to date, and notice drafts that were moved by hand.

    Every search refreshes the index anyway.

    \b
    Example:
      akw reindex --force
    """
    from akw.search import opening

    if not is_ready(space, as_json, {"pages": 0, "skipped": {}, "reconciled": 0}):
        return
    reconciled = archiving.reconcile(space)
    done = opening.reindex(space, force=force, progress=output.indexing_progress)
    lines = [f"Search index: {done.pages} pages.", f"draft_state: 0 rebuilt, {reconciled} reconciled."]
    output.emit(vars(done) | {"reconciled": reconciled}, as_json, lines)


@click.group()
def maintain() -> None:
    """Find old pages, and purge the archive."""


@maintain.command()
@click.option("--stale-days", type=_DAYS, default=90, show_default=True, help="List pages this old.")
@json_option
@pass_space
def stats(space: Workspace, stale_days: int, as_json: bool) -> None:
    """Count pages and groups, and list the curated pages that have not changed for long.

    \b
    Example:
      akw maintain stats --stale-days 180
    """
    found = counting.stats(space, stale_days)
    lines = [output.bold("Pages:"), *(f"  {line}" for line in output.labelled(found.pages.items()))]
    lines += [output.bold("Groups:"), *(f"  {line}" for line in output.labelled(vars(found.groups).items()))]
    lines.append(output.bold(f"Not changed in {stale_days} days: {count(len(found.stale_pages), 'page')}"))
    lines += [f"  {page.last_modified[:10]} {page.path}" for page in found.stale_pages[:10]]
    output.emit(found, as_json, lines)


@maintain.command()
@click.option("--older-than-days", type=_DAYS, default=365, show_default=True, help="Counted from archiving.")
@dry_run_option
@curator_option
@json_option
@pass_space
def purge(space: Workspace, older_than_days: int, dry_run: bool, as_json: bool) -> None:
    """Delete old archived drafts, their turns and old analysis runs, for good. A cited draft is kept. The curator's.

    \b
    Example:
      akw maintain purge --older-than-days 180 --dry-run
    """
    from akw.curation import purging

    if not is_ready(space, as_json, purging.Purged([], [], older_than_days, dry_run)):
        return
    done = purging.purge(space, older_than_days, dry_run=dry_run)
    lines = [f"  {path}" for path in done.purged] + [f"Kept, since a page cites it: {path}" for path in done.kept_cited]
    lines += [f"  {folder}" for folder in done.analyses]
    verb = "[dry-run] would purge" if dry_run else "Purged"
    output.emit(
        done, as_json, [*lines, f"{verb} {len(done.purged)} archived draft(s) older than {older_than_days} days."]
    )
