"""`akw install`: connect akw to the agent hosts on this machine."""

from collections.abc import Iterator
from dataclasses import replace

import click

from akw import hosts
from akw.cli import output
from akw.cli.options import dry_run_option, host_option, json_option, pass_space
from akw.install import connect, older_watch, shipped_links
from akw.install.connect import Outcome
from akw.watch import control
from akw.workspace import Workspace

_WATCH_IS_ON = (
    "on. Your next session starts `akw watch` in the background, for quicker recall and search. "
    "It exits after an idle hour. `akw install --no-watch` turns it off."
)


@click.command("install")
@host_option
@click.option("--mcp", is_flag=True, help="Register the MCP server in every host, not only where it is needed.")
@click.option(
    "--watch/--no-watch",
    default=None,
    help="Let a session start launch `akw watch`, which makes prompts quicker, or withdraw that. It is remembered.",
)
@dry_run_option
@json_option
@pass_space
def command(
    space: Workspace, names: tuple[str, ...], mcp: bool, watch: bool | None, dry_run: bool, as_json: bool
) -> None:
    """Connect akw to every agent host on this machine.

    It adds hooks to each host's settings, pre-approves the agent-safe commands, and keeps a backup.

    \b
    Examples:
      akw install --watch
      akw install --host claude --dry-run
    """
    if watch:
        control.require_may_allow(space)
    outcomes = connect.install(
        space.locations, list(names) or connect.present_hosts(space.locations), mcp=mcp, dry_run=dry_run
    )
    shipped_links.add(space, outcomes, dry_run=dry_run)
    if watch is not None:
        locations = space.locations
        changes = control.allow(space, dry_run=dry_run) if watch else control.withdraw(locations, dry_run=dry_run)
        if watch and changes and not dry_run:
            changes = [_WATCH_IS_ON]
        report_watch(space, changes, as_json, dry_run=dry_run, if_unchanged=f"already {'on' if watch else 'off'}")
    if notice := older_watch.notice(space.locations):
        space.remarks.append(notice)
    if_none = "No agent host was found. Start your agent once and run `akw install` again, or name it with --host."
    report_outcomes(outcomes, as_json, dry_run=dry_run, if_unchanged="already connected", if_none=if_none)


def report_watch(space: Workspace, changes: list[str], as_json: bool, *, dry_run: bool, if_unchanged: str) -> None:
    """Print what changed about `akw watch`. The JSON result lists only hosts, so beside it this is a remark."""
    prefix = "[dry-run] would have " if dry_run and changes else ""
    what = prefix + (", and ".join(changes) or if_unchanged)
    if as_json:
        space.remarks.append(f"Watch: {what}")
    else:
        output.say(f"{output.bold('Watch')}: {what}")


def report_outcomes(
    outcomes: list[Outcome], as_json: bool, *, dry_run: bool, if_unchanged: str, if_none: str, names_backup: bool = True
) -> None:
    """Print what was done in each host, and exit 1 if any failed."""
    lines: list[str] = []
    shown = _without_repeated_steps(outcomes)
    for outcome in shown:
        if outcome.changes:
            lines += _outcome_lines(outcome, dry_run=dry_run, names_backup=names_backup)
    if unchanged := [outcome for outcome in shown if not (outcome.changes or outcome.error)]:
        lines.append(f"{output.bold(', '.join(each.label for each in unchanged))}: {if_unchanged}; nothing changed")
        lines += [output.style(f"  {each.labelled_step}", fg="yellow") for each in unchanged if each.next_step]
    output.emit(outcomes, as_json, lines if outcomes else if_none)
    if failed := [outcome for outcome in outcomes if outcome.error]:
        for outcome in failed:
            output.remark(f"Error: {outcome.error}\n{outcome.next_step}")
        raise click.exceptions.Exit(1)


def _without_repeated_steps(outcomes: list[Outcome]) -> list[Outcome]:
    """The outcomes, in which a step that holds for several profiles of a host is left to the first."""
    steps = [None if outcome.error else (outcome.host, outcome.next_step) for outcome in outcomes]
    return [
        replace(outcome, next_step=None) if steps[place] in steps[:place] else outcome
        for place, outcome in enumerate(outcomes)
    ]


def _outcome_lines(outcome: Outcome, *, dry_run: bool, names_backup: bool) -> Iterator[str]:
    yield f"{output.bold(hosts.named(outcome.host).label)}: {outcome.file}"
    prefix = "[dry-run] would have " if dry_run else ""
    for change in outcome.changes:
        yield f"  {prefix}{change}"
    if outcome.backup and names_backup:
        yield output.dim(f"  backup: {outcome.backup}")
    if outcome.next_step and not outcome.error:
        yield output.style(f"  {outcome.next_step}", fg="yellow")
