"""`akw doctor`: check the installation and the data, and say how to mend a problem."""

import textwrap

import click

from akw.cli import output
from akw.cli.options import json_option, pass_space
from akw.workspace import Workspace

_MARK_WIDTH = 8
_INDENT = " " * (_MARK_WIDTH + 1)


@click.command("doctor")
@click.option("--dismiss", is_flag=True, help="Clear the record of hook failures first.")
@click.option("--fix", is_flag=True, help="Rebuild a damaged journal, draft lost turns, and rewrite personas.")
@json_option
@pass_space
def command(space: Workspace, dismiss: bool, fix: bool, as_json: bool) -> None:
    """Check the hooks, the journal and the index. It exits 1 if it finds a problem.

    \b
    Example:
      akw doctor
    """
    from akw.doctor import data_checks, hook_failures, lost_turns, persona_checks, run
    from akw.doctor.check import OK, PROBLEM, WARNING

    if dismiss:
        hook_failures.dismiss(space)
    if fix:
        space.remarks += data_checks.fix(space)
        space.remarks += lost_turns.fix(space)
        space.remarks += persona_checks.fix(space)
    report = run.examine(space)
    marks = {OK: ("ok", "green"), WARNING: ("warning", "yellow"), PROBLEM: ("problem", "red")}
    lines = []
    for check in report.checks:
        word, colour = marks[check.status]
        detail = textwrap.indent(check.detail, _INDENT).lstrip()
        mark = output.style(word.ljust(_MARK_WIDTH), fg=colour)
        lines.append(f"{mark} {output.bold(check.name)}: {detail}")
        if check.remedy:
            lines.append(f"{_INDENT}→ {check.remedy}")
    output.emit(report, as_json, lines)
    if not report.ok:
        raise click.exceptions.Exit(1)
