"""`akw recover`."""

import click

from akw.cli import output
from akw.cli.options import dry_run_option, is_ready, json_option, pass_space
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
    from akw.capture import recover
    from akw.work import tasks

    if not is_ready(space, as_json, recover.Recovered([], [], dry_run)):
        return
    done = recover.recover(space, idle_minutes=idle_minutes, dry_run=dry_run)
    wrote, closed = ("[dry-run] would write", "[dry-run] would close") if dry_run else ("Wrote", "Closed")
    lines = [f"{wrote} stub: {path}" for path in done.drafts] + ([""] if done.drafts else [])
    released = tasks.release_dead(space, dry_run=dry_run)
    lines += [
        f"{'[dry-run] would release' if dry_run else 'Released'} task {each.short_id}: {each.title}"
        for each in released
    ]
    lines.append(
        f"{closed} {len(done.closed)} orphan(s); {'write' if dry_run else 'wrote'} {len(done.drafts)} stub draft(s)."
    )
    output.emit(vars(done) | {"released": [each.id for each in released]}, as_json, lines)
