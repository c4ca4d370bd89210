"""Commands that set akw up and check it."""

import textwrap
from collections.abc import Iterator

import click

from akw import hosts
from akw.base.text import count
from akw.cli import output
from akw.cli.options import dry_run_option, json_option, pass_space
from akw.install import connecting, linking, setup
from akw.install.connecting import Outcome
from akw.journal import failures
from akw.workspace import Workspace

_host_option = click.option(
    "--host", "names", multiple=True, type=click.Choice(hosts.NAMES), help="Only this host. It may be repeated."
)


@click.command()
@json_option
@pass_space
def init(space: Workspace, as_json: bool) -> None:
    """Make the data folder and the starter vault. It is safe to repeat.

    After an upgrade it refreshes the starter files that nobody edited.

    \b
    Example:
      AKW_DATA_DIR=~/memory akw init
    """
    done = setup.initialise(space)
    lines = output.labelled(
        [("Data directory", done.data_dir), ("Memory directory", done.memory_dir), ("Database", done.database)]
    )
    if done.added:
        lines.append(f"Added {count(len(done.added), 'starter file')}.")
    lines += [f"Refreshed {path}." for path in done.refreshed]
    lines += [f"Kept your edited {path}, though this version ships another." for path in done.kept]
    output.emit(done, as_json, [*lines, *(done.switched.report() if done.switched else []), "Initialized."])


@click.command()
@_host_option
@click.option("--mcp", is_flag=True, help="Register the MCP server in every host, not only where it is needed.")
@dry_run_option
@json_option
@pass_space
def install(space: Workspace, names: tuple[str, ...], mcp: bool, dry_run: bool, as_json: bool) -> None:
    """Connect akw to every agent host on this machine.

    It adds hooks to each host's settings, pre-approves the agent-safe commands, and keeps a backup.

    \b
    Example:
      akw install --host claude --dry-run
    """
    outcomes = connecting.install(space.locations, list(names) or connecting.present_hosts(), mcp=mcp, dry_run=dry_run)
    linking.with_shipped_skills(space, outcomes, connect=True, dry_run=dry_run)
    none = "No agent host was found. Start your agent once and run `akw install` again, or name it with --host."
    _report(outcomes, as_json, dry_run, "already connected", none)


@click.command()
@_host_option
@dry_run_option
@json_option
@pass_space
def uninstall(space: Workspace, names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Take away what `akw install` added. Your data stays.

    \b
    Example:
      akw uninstall
    """
    outcomes = connecting.uninstall(space.locations, list(names) or connecting.present_hosts(), dry_run=dry_run)
    linking.with_shipped_skills(space, outcomes, connect=False, dry_run=dry_run)
    space.remarks.append(f"Your data stays in {space.locations.data}.")
    for kind in linking.kinds_still_linked(space) if not dry_run else ():
        space.remarks.append(f"What you linked with `akw {kind} link` stays until you run `akw {kind} unlink`.")
    _report(outcomes, as_json, dry_run, "not connected", "No agent host was found.")


def _report(outcomes: list[Outcome], as_json: bool, dry_run: bool, unchanged: str, none: str) -> None:
    def lines() -> Iterator[str]:
        for outcome in outcomes:
            if not outcome.error:
                yield f"{output.bold(hosts.load(outcome.host).LABEL)}: {outcome.file}"
                yield from (f"  {'[dry-run] would have ' if dry_run else ''}{change}" for change in outcome.changes)
                if not outcome.changes:
                    yield f"  {unchanged}; nothing changed"
                if outcome.backup:
                    yield output.dim(f"  backup: {outcome.backup}")
                if outcome.next_step:
                    yield click.style(f"  {outcome.next_step}", fg="yellow")

    output.emit(outcomes, as_json, lines() if outcomes else none)
    if failed := [outcome for outcome in outcomes if outcome.error]:
        for outcome in failed:
            output.remark(f"Error: {outcome.error}\n{outcome.next_step}")
        raise click.exceptions.Exit(1)


@click.command()
@click.option("--dismiss", is_flag=True, help="Clear the record of hook failures first.")
@click.option("--fix", is_flag=True, help="Set a damaged journal aside, and keep what can be read from it.")
@json_option
@pass_space
def doctor(space: Workspace, dismiss: bool, fix: bool, as_json: bool) -> None:
    """Check the hooks, the journal and the index. It exits 1 if it finds a problem.

    \b
    Example:
      akw doctor
    """
    from akw.install import checks
    from akw.install import doctor as examining

    if dismiss:
        failures.clear(space.locations)
    space.remarks += examining.fix(space) if fix else []
    report = examining.examine(space)
    marks = {checks.OK: ("ok", "green"), checks.WARNING: ("warning", "yellow"), checks.PROBLEM: ("problem", "red")}
    lines = []
    for check in report.checks:
        word, colour = marks[check.status]
        detail = textwrap.indent(check.detail, " " * 9).lstrip()
        lines.append(f"{click.style(word.ljust(8), fg=colour)} {output.bold(check.name)}: {detail}")
        if check.remedy:
            lines.append(f"{'':9}→ {check.remedy}")
    output.emit(report, as_json, lines)
    if not report.ok:
        raise click.exceptions.Exit(1)


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Run a short conversation through the real hooks, in a scratch folder.

    It shows the draft, the search hit, a plan's handoff and the next briefing, and changes nothing of yours.

    \b
    Example:
      akw demo
    """
    from akw.install import demo as staging

    shown = staging.run()
    steps = [
        (f"A conversation ended, and the hook wrote {shown.draft_path}", shown.draft),
        (f'akw search "{shown.query}"', shown.hits),
        ("A plan was approved, and `akw handoff` says where it stands", shown.handoff),
        ("The next conversation starts with this briefing", shown.briefing),
    ]
    lines = []
    for number, (title, text) in enumerate(steps, 1):
        lines += [output.bold(f"{number}. {title}"), "", textwrap.indent(text.rstrip(), "    "), ""]
    output.emit(shown, as_json, lines[:-1])


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, tiers and page paths in a shell.

    \b
    Examples:
      eval "$(akw completion bash)"
      akw completion fish > ~/.config/fish/completions/akw.fish
    """
    from click import shell_completion

    completer = shell_completion.get_completion_class(shell)
    if completer:
        output.say(completer(ctx.find_root().command, {}, "akw", "_AKW_COMPLETE").source())
