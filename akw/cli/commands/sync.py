"""`akw sync`: share the vault through git."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, dry_run_option, json_option, pass_space
from akw.workspace import Workspace


@click.command("sync")
@click.option("--remote", metavar="URL", help="A git repository. It is remembered.")
@click.option("--sessions/--no-sessions", default=None, help="Whether session drafts are shared too. It is remembered.")
@dry_run_option
@curator_option
@json_option
@pass_space
def command(space: Workspace, remote: str | None, sessions: bool | None, dry_run: bool, as_json: bool) -> None:
    """Share the vault with other machines or teammates through git. The curator's.

    Session drafts stay here unless you add --sessions.

    \b
    Examples:
      akw sync --remote git@example.org:team/memory.git --dry-run
      akw sync
    """
    from akw.sync import run

    done = run.sync(space, remote, sessions, dry_run=dry_run, announce=output.remark)
    lines = []
    if dry_run:
        for path in dict.fromkeys(done.pulled + done.pushed):
            arrow = "←" if path in done.pulled else "→"
            lines.append(f"  {arrow} {path}")
    for path in done.conflicts:
        lines.append(f"Conflict: {path}. Both versions are kept; `akw review` shows them.")
    for path in done.awaiting_confirmation:
        lines.append(f"Forgotten elsewhere, and edited here: {path}. Confirm in `akw review`.")
    if done.forgotten:
        lines.append(f"Forgot {count(len(done.forgotten), 'session')}, as another machine did.")
    pulled = count(len(done.pulled), "change")
    if dry_run:
        lines.append(f"[dry-run] would take in {pulled}, and send {len(done.pushed):,}.")
    else:
        lines.append(f"Took in {pulled}, and sent {len(done.pushed):,}.")
    output.emit(done, as_json, lines)
