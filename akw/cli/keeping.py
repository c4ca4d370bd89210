"""Commands that keep the data safe and carry it elsewhere: sync, backup and restore."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, dry_run_option, json_option, pass_space
from akw.workspace import Workspace


@click.command()
@click.option("--remote", metavar="URL", help="A git repository. It is remembered.")
@click.option("--sessions/--no-sessions", default=None, help="Whether session drafts are shared too. It is remembered.")
@dry_run_option
@curator_option
@json_option
@pass_space
def sync(space: Workspace, remote: str | None, sessions: bool | None, dry_run: bool, as_json: bool) -> None:
    """Share the vault with other machines or teammates through git. The curator's.

    Session drafts stay here unless you add --sessions.

    \b
    Examples:
      akw sync --remote git@example.org:team/memory.git --dry-run
      akw sync
    """
    from akw.sync import exchange

    done = exchange.sync(space, remote, sessions, dry_run=dry_run, announce=output.remark)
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


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@json_option
@pass_space
def backup(space: Workspace, file: str, force: bool, as_json: bool) -> None:
    """Copy the journal and the vault into one zip file. Agents can go on working meanwhile.

    \b
    Example:
      akw backup ~/akw-2026-05-04.zip
    """
    from akw.sync import backups

    done = backups.back_up(space, file, force=force)
    output.emit(done, as_json, f"Backed up {count(done.files, 'file')} and {count(done.turns, 'turn')} to {done.file}")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--force", is_flag=True, help="Go ahead though there is data. It is set aside, not deleted.")
@curator_option
@json_option
@pass_space
def restore(space: Workspace, file: str, force: bool, as_json: bool) -> None:
    """Put a backup into the data folder. The curator's.

    \b
    Example:
      akw restore ~/akw-2026-05-04.zip
    """
    from akw.sync import backups

    done = backups.restore(space, file, force=force)
    lines = [f"Restored {count(done.files, 'file')} and {count(done.turns, 'turn')}."]
    output.emit(done, as_json, lines + ([f"What was there is in {done.set_aside}"] if done.set_aside else []))
