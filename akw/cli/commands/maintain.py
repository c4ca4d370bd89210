"""`akw maintain`: find old pages, and purge the archive."""

import click

from akw.base import clock
from akw.base.text import count
from akw.cli import output
from akw.cli.options import Verbs, curator_option, dry_run_option, is_ready, json_option, pass_space
from akw.doctor import status
from akw.workspace import Workspace

_DAYS = click.IntRange(0, 100_000)


@click.group("maintain", cls=Verbs)
def command() -> None:
    """Find old pages, and purge the archive."""


@command.command()
@click.option("--stale-days", type=_DAYS, default=90, show_default=True, help="List pages this old.")
@json_option
@pass_space
def stats_command(space: Workspace, stale_days: int, as_json: bool) -> None:
    """Count pages and groups, and list the curated pages that have not changed for long.

    \b
    Example:
      akw maintain stats --stale-days 180
    """
    found = status.stats(space, stale_days)
    lines = [output.bold("Pages:"), *(f"  {line}" for line in output.labelled(found.pages.items()))]
    lines += [output.bold("Groups:"), *(f"  {line}" for line in output.labelled(vars(found.groups).items()))]
    lines.append(output.bold(f"Not changed in {stale_days} days: {count(len(found.stale_pages), 'page')}"))
    lines += [f"  {clock.local_day(page.last_modified)} {page.path}" for page in found.stale_pages[:10]]
    output.emit(found, as_json, lines)


@command.command()
@click.option("--older-than-days", type=_DAYS, default=365, show_default=True, help="Counted from archiving.")
@dry_run_option
@curator_option
@json_option
@pass_space
def purge_command(space: Workspace, older_than_days: int, dry_run: bool, as_json: bool) -> None:
    """Delete old archived drafts, their turns and old analysis runs, for good. A cited draft is kept. The curator's.

    It also frees page history: versions that are as old, except each page's last, and all that is past history's bound.

    \b
    Example:
      akw maintain purge --older-than-days 180 --dry-run
    """
    from akw.forget import purge

    nothing = purge.Purged(purged=[], kept_cited=[], older_than_days=older_than_days, dry_run=dry_run)
    if not is_ready(space, as_json, nothing):
        return
    done = purge.purge(space, older_than_days, dry_run=dry_run)
    lines = [f"  {path}" for path in done.purged]
    lines += [f"Kept, since a page cites it: {path}" for path in done.kept_cited]
    lines += [f"  {folder}" for folder in done.analyses]
    verb = "[dry-run] would purge" if dry_run else "Purged"
    if done.history_changes:
        size = f"{done.history_bytes / (1 << 20):,.1f} MiB"
        lines.append(f"{verb} {size} of page history, from {count(done.history_changes, 'change')}.")
    lines.append(f"{verb} {len(done.purged)} archived draft(s) older than {older_than_days} days.")
    output.emit(done, as_json, lines)
