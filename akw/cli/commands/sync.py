"""`akw sync`: share the vault through git."""

import sys
from functools import partial

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, dry_run_option, json_option, pass_space
from akw.workspace import Workspace


@click.command("sync")
@click.option("--remote", metavar="URL", help="A git repository. It is remembered.")
@click.option("--sessions/--no-sessions", default=None, help="Whether session drafts are shared too. It is remembered.")
@click.option(
    "--personal/--no-personal",
    default=None,
    help="Whether personal pages are shared too, between your own machines. It is remembered.",
)
@click.option("-y", "--yes", is_flag=True, help="Go ahead with a mass deletion.")
@click.option("--keep-pages", is_flag=True, help="Keep what would be deleted or set back, and get it back.")
@dry_run_option
@curator_option
@json_option
@pass_space
def command(
    space: Workspace,
    remote: str | None,
    sessions: bool | None,
    personal: bool | None,
    yes: bool,
    keep_pages: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Share the vault with other machines or teammates through git. The curator's.

    Session drafts stay here unless you add --sessions, and personal pages unless you add --personal.
    It asks before it sends or applies a mass deletion.

    \b
    Examples:
      akw sync --remote git@example.org:team/memory.git --dry-run
      akw sync
    """
    from akw.sync import losses, run

    if yes and keep_pages:
        raise click.UsageError("Give --yes or --keep-pages, not both.")
    sync = partial(run.sync, space, remote, sessions, dry_run=dry_run, announce=output.remark, personal=personal)
    if yes or keep_pages:
        done = sync(answer="delete" if yes else "keep")
    else:
        try:
            done = sync()
        except losses.Stopped as stopped:
            if not sys.stdin.isatty():
                raise
            # The question comes after the sync has stopped, so that no lock is held while a person thinks.
            output.remark(stopped.message)
            choices = click.Choice(["keep", "delete", "stop"])
            answer = click.prompt("Keep these files, or delete them?", "stop", type=choices, err=True)
            if answer == "stop":
                output.remark(stopped.hint)
                raise click.exceptions.Exit(1) from None
            done = sync(answer="delete" if answer == "delete" else "keep")
    lines = []
    if dry_run:
        incoming = set(done.pulled)
        for path in dict.fromkeys(done.pulled + done.pushed):
            arrow = "←" if path in incoming else "→"
            if path not in done.withdrawn:
                lines.append(f"  {arrow} {path}")
    for versions in done.versions:
        lines.append(f"Conflict: {versions.path}. Both versions are kept; `akw review` shows them.")
        lines.append(f"  The page is as {versions.page_by} left it. The saved copy is by {versions.copy_by}.")
    taken = "would be taken" if dry_run else "taken"
    lines += [f"Personal, so {taken} off the remote: {path}" for path in done.withdrawn]
    if done.withdrawn:
        lines.append("Your pages stay here. The remote's git history still has what was shared before.")
    for path in done.awaiting_confirmation:
        lines.append(f"Forgotten elsewhere, and edited here: {path}. Confirm in `akw review`.")
    lines += [f"New rule: {sentence}" for sentence in done.rules]
    if done.forgotten:
        lines.append(f"Forgot {count(len(done.forgotten), 'session')}, as another machine did.")
    if done.removed:
        lines.append(f"Removed {count(len(done.removed), 'file')}. `akw memory undo` takes that back.")
    pulled = count(len(done.pulled), "change")
    if dry_run:
        lines.append(f"[dry-run] would take in {pulled}, and send {len(done.pushed):,}.")
    else:
        lines.append(f"Took in {pulled}, and sent {len(done.pushed):,}.")
    output.emit(done, as_json, lines)
