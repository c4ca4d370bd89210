"""`akw sync`."""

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
    lines = (
        [f"  {'←' if path in done.pulled else '→'} {path}" for path in dict.fromkeys(done.pulled + done.pushed)]
        if dry_run
        else []
    )
    lines += [f"Conflict: {path}. Both versions are kept; `akw review` shows them." for path in done.conflicts]
    lines += [
        f"Forgotten elsewhere, and edited here: {path}. Confirm in `akw review`." for path in done.awaiting_confirmation
    ]
    if done.forgotten:
        lines.append(f"Forgot {count(len(done.forgotten), 'session')}, as another machine did.")
    start, then = ("[dry-run] would take in", "send") if dry_run else ("Took in", "sent")
    output.emit(
        done, as_json, [*lines, f"{start} {count(len(done.pulled), 'change')}, and {then} {len(done.pushed):,}."]
    )
