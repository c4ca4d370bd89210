"""`akw recover`: clean up after sessions that died."""

import click

from akw.cli import output
from akw.cli.options import dry_run_option, is_ready, json_option, pass_space
from akw.recover import Recovery, recover
from akw.workspace import Workspace


@click.command("recover")
@click.option(
    "--idle-minutes", type=click.IntRange(0, 10**7), help="Also close any segment that has been silent this long."
)
@dry_run_option
@json_option
@pass_space
def command(space: Workspace, idle_minutes: int | None, dry_run: bool, as_json: bool) -> None:
    """Close the segments of sessions that died, write their drafts, and release their tasks.

    A session is dead when its host's process is gone. Where no process is known, 30 minutes of silence counts; with
    the process still running, a day.

    \b
    Example:
      akw recover --dry-run
    """
    if not is_ready(space, as_json, Recovery(dry_run).as_json()):
        return
    done = recover(space, idle_minutes=idle_minutes, dry_run=dry_run)
    output.emit(done.as_json(), as_json, _report(done))


def _report(done: Recovery) -> list[str]:
    wrote = "[dry-run] would write" if done.dry_run else "Wrote"
    released = "[dry-run] would release" if done.dry_run else "Released"
    closed = "[dry-run] would close" if done.dry_run else "Closed"
    lines = [f"{wrote} stub: {path}" for path in done.drafts]
    if done.drafts:
        lines.append("")
    lines += [f"{released} task {task.short_id}: {task.title}" for task in done.released]
    drafted = f"{'write' if done.dry_run else 'wrote'} {len(done.drafts)} stub draft(s)"
    return [*lines, f"{closed} {len(done.closed)} orphan(s); {drafted}."]
