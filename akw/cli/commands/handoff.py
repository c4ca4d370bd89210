"""`akw handoff`: print what a fresh agent needs to take a plan up."""

import sys

import click

from akw.cli import output
from akw.cli.options import json_option, pass_space, plan_argument
from akw.work import export_file, handoff, handoff_text, plan_page
from akw.workspace import Workspace


@click.command("handoff")
@plan_argument
@click.option("--format", "form", type=click.Choice(["markdown", "json"]), default="markdown", show_default=True)
@click.option("-o", "--out", "--output", type=click.Path(dir_okay=False), help="Write it to this file.")
@click.option("--budget", type=click.IntRange(1), default=handoff.DEFAULT_TOKENS, show_default=True, help="In tokens.")
@click.option("--since", default="", metavar="COMMIT|SESSION", help="Count all changes after this as recent.")
@click.option("--generated-for", default="agent", show_default=True)
@json_option
@pass_space
def command(
    space: Workspace,
    name: str | None,
    named: str | None,
    form: str,
    out: str | None,
    budget: int,
    since: str,
    generated_for: str,
    as_json: bool,
) -> None:
    """Print what a fresh agent needs to take a plan up.

    \b
    Example:
      akw handoff --budget 1000
    """
    gathered = handoff.gather(plan_page.find(space, name or named), since=since, generated_for=generated_for)
    is_json = as_json or form == "json"
    text = gathered.within(budget, handoff_text.as_json if is_json else handoff_text.as_markdown)
    if out:
        export_file.write(space, out, text, export_file.HANDOFF_MARKS)
        output.remark(f"Wrote {out}.")
    elif is_json:
        sys.stdout.write(text + "\n")
    else:
        output.markdown(text)
