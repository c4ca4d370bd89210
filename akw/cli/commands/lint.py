"""`akw lint`: report the faults in the vault's pages."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import json_option, pass_space
from akw.workspace import Workspace


@click.command("lint")
@json_option
@pass_space
def command(space: Workspace, as_json: bool) -> None:
    """Find broken links, duplicates, stale pages, secrets and other faults. It exits 1 on an error.

    \b
    Example:
      akw lint
    """
    from akw.lint import vault_checks

    findings = vault_checks.lint(space)
    errors = sum(each.severity == "error" for each in findings)
    lines = [output.finding(each.path, each.line, each.severity, f"{each.message} [{each.rule}]") for each in findings]
    total = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."
    output.emit(findings, as_json, [*lines, total if findings else "No faults found."])
    if errors:
        raise click.exceptions.Exit(1)
