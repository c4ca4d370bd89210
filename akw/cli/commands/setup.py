"""`akw setup`: make the vault, connect the hosts, check them and import the past, with a report of one screen."""

import functools

import click

from akw import __version__, hosts
from akw.base import watch_state
from akw.base.errors import AkwError, Unavailable, explain
from akw.base.text import count
from akw.cli import demo_text, findings_text, output
from akw.cli.options import pass_space
from akw.importer import findings, own_history, run
from akw.install import connect, demo, init, older_watch, shipped_links
from akw.install.connect import Outcome
from akw.workspace import Workspace

_LINES_OF_THE_INSTALLER = 1  # `install.sh` has just said which version it installed.
_LINES_OF_A_FAILURE = 3
_FILE_OF_APPROVALS = "akw.toml"
_WATCH = "For quicker recall and search, let sessions start a watcher: akw install --watch"


@click.command("setup")
@click.option("--no-import", is_flag=True, help="Do not import past conversations.")
@click.option("--first", default="", hidden=True, help="What `install.sh` asks for before the next step.")
@functools.partial(pass_space, upgrade=False)  # It upgrades the data itself, and reports that.
def command(space: Workspace, no_import: bool, first: str) -> None:
    """Run `akw init`, `akw install`, a self-check and `akw import`, and sum them up in one screen.

    It is safe to repeat, and `install.sh` ends with it. It exits 1 if a host could not be connected, or the
    self-check failed.

    \b
    Example:
      akw setup
    """
    was_set_up = space.is_initialised
    report = _upgrade_lines(init.initialise(space))
    if init.note_set_up(space, __version__):
        report.insert(0, f"Upgraded to {__version__}. Restart any running agents, so that they load the new hooks.")
    outcomes = connect.install(space.locations, connect.present_hosts(space.locations))
    shipped_links.add(space, outcomes, dry_run=False)
    report += _connected(outcomes) + _granted(outcomes)
    to_do = _to_do(outcomes)
    if notice := older_watch.notice(space.locations):
        to_do.append(notice)
    failures = [_failure(outcome) for outcome in outcomes if outcome.error]
    shown = _self_check(report, failures)
    imported = None if no_import else _import(space, to_do)
    found = findings.gather(space)
    is_first_import = imported is not None and imported.sessions * 2 > sum(found.projects.values())
    if imported and not is_first_import:  # An upgrade that brings a few more sessions has nothing new to show.
        report += _imported(imported)

    opening = _folded(report)
    closing = _folded([output.style(line, fg="yellow") for line in to_do])
    if outcomes and not watch_state.is_allowed(space.locations):
        closing.insert(0, output.dim(_WATCH))
    closing += map(output.verbatim, first.splitlines())
    closing.append(findings_text.next_step(found))
    room = findings_text.SCREEN - _LINES_OF_THE_INSTALLER - len(opening) - len(closing)
    room -= _LINES_OF_A_FAILURE * len(failures) + len(_folded(space.remarks))
    middle = []
    if is_first_import:
        middle = findings_text.lines(found, room=room)
    elif shown and not was_set_up:
        middle = ["", *demo_text.lines(shown, room=room - 1)]
    output.flush_remarks(click.get_current_context())  # The next step is to come last.
    output.say("\n".join([*opening, *middle, *closing]))
    for failure in failures:
        output.error(failure)
    if failures:
        raise click.exceptions.Exit(1)


def _failure(outcome: Outcome) -> AkwError:
    message = f"{outcome.label} could not be connected. {outcome.error}"
    return Unavailable(message, hint=outcome.next_step or "Mend that, then run `akw install`.")


def _self_check(report: list[str], failures: list[AkwError]) -> demo.Demo | None:
    """Run the demo, and add its verdict to the report or to the failures."""
    try:
        shown = demo.run()
    except AkwError as error:
        failures.append(error)
        return None
    report.append("Self-check passed: recording, search, review, rules and error notes work.")
    return shown


def _upgrade_lines(done: init.Initialised) -> list[str]:
    lines = [f"Kept your edited {path}, though this version ships another." for path in done.kept]
    return lines + (done.switched.report() if done.switched else [])


def _connected(outcomes: list[Outcome]) -> list[str]:
    labels = [outcome.label for outcome in outcomes if not outcome.error]
    return [f"Connected {', '.join(dict.fromkeys(labels))}."] if labels else []


def _granted(outcomes: list[Outcome]) -> list[str]:
    """A line on what was added to the hosts beside the hooks. Gemini CLI keeps approvals in a file of akw's own."""
    changes = [change for outcome in outcomes for change in outcome.changes]
    has_approved = any(each.startswith("pre-approved") or each.endswith(_FILE_OF_APPROVALS) for each in changes)
    has_linked = any(each.startswith("linked the skills") for each in changes)
    if has_approved:
        what = "safe commands are pre-approved" + (" and its skills linked" if has_linked else "")
    elif has_linked:
        what = "skills are linked"
    else:
        return []
    return [f"akw's {what}. Undo: akw uninstall"]


def _to_do(outcomes: list[Outcome]) -> list[str]:
    if not outcomes:
        labels = ", ".join(hosts.named(name).label for name in hosts.names_with(hosts.SETUP))
        return [f"No agent was found ({labels}). Start yours once, then run `akw install`."]
    unfinished = [outcome for outcome in outcomes if outcome.next_step and not outcome.error]
    steps: dict[tuple[str, str | None], str] = {}
    for outcome in unfinished:  # What holds for several profiles of a host is said once.
        steps.setdefault((outcome.host, outcome.next_step), outcome.labelled_step)
    return list(steps.values())


def _import(space: Workspace, to_do: list[str]) -> run.Imported | None:
    """Import every host's history. akw works without it, so a failure only adds to what is left to do."""
    try:
        done = run.run(space, [], progress=output.import_progress)
    except (AkwError, OSError) as error:
        to_do.append(f"Past conversations were not imported. {explain(error).message} To try again, run `akw import`.")
        return None
    on_profiles = own_history.remarks(space.locations, None)  # The report has named them already.
    space.remarks[:] = [remark for remark in space.remarks if remark not in on_profiles]
    if done.skipped:
        first = done.skipped[0]
        others = f", and in {count(len(done.skipped) - 1, 'more place')}" if done.skipped[1:] else ""
        to_do.append(f"Skipped in {first.path}: {first.reason}{others}.")
    return done


def _imported(done: run.Imported) -> list[str]:
    sentences = []
    if done.sessions:
        by_host = ", ".join(f"{number:,} from {hosts.named(name).label}" for name, number in done.by_host.items())
        sentences.append(f"Imported {count(done.sessions, 'new session')} ({by_host}).")
    if done.repaired_sessions:
        sentences.append(f"Repaired {count(done.repaired_sessions, 'session')} that an earlier release recorded.")
    return sentences


def _folded(lines: list[str]) -> list[str]:
    return [part for line in lines for part in output.folded(line, findings_text.WIDTH).split("\n")]
