"""`akw uninstall`: take away what `akw install` added."""

import click

from akw.base.text import count
from akw.cli.commands.install import report_outcomes, report_watch
from akw.cli.options import dry_run_option, host_option, json_option, pass_space
from akw.install import connect, older_watch, settings_entries, shipped_links, skill_links
from akw.watch import control
from akw.workspace import Workspace


@click.command("uninstall")
@host_option
@dry_run_option
@json_option
@pass_space
def command(space: Workspace, names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Take away what `akw install` added. Your data stays.

    Once no host is left, it also stops `akw watch`, and withdraws `akw install --watch`. With CLAUDE_CONFIG_DIR
    set, Claude Code's other profiles stay connected.

    \b
    Example:
      akw uninstall
    """
    outcomes = connect.uninstall(
        space.locations, list(names) or connect.present_hosts(space.locations), dry_run=dry_run
    )
    shipped_links.take_away(space, outcomes, dry_run=dry_run)
    if not connect.staying(space.locations, outcomes):
        changes = control.withdraw(space.locations, stop_any=True, dry_run=dry_run)
        if changes:
            report_watch(space, changes, as_json, dry_run=dry_run, if_unchanged="")
        if notice := older_watch.notice(space.locations):
            space.remarks.append(notice)
    pages = f", and your pages in {space.locations.vault}" if space.locations.is_vault_elsewhere else ""
    space.remarks.append(f"Your data stays in {space.locations.data}{pages}.")
    for file in dict.fromkeys(outcome.file for outcome in outcomes):
        if backups := settings_entries.backups_of(file):
            stay = f"{count(len(backups), 'backup')} {'stay' if backups[1:] else 'stays'}"
            space.remarks.append(f"{stay}, as {settings_entries.backup_name(file, '*')}, for you to delete.")
    if not dry_run:
        for kind in skill_links.kinds_still_linked(space):
            space.remarks.append(f"What you linked with `akw {kind} link` stays until you run `akw {kind} unlink`.")
    report_outcomes(
        outcomes,
        as_json,
        dry_run=dry_run,
        if_unchanged="not connected",
        if_none="No agent host was found.",
        names_backup=False,
    )
