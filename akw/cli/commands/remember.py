"""`akw remember`: make a curated page in one step."""

from typing import Any

import click

from akw.cli import output, rule_text
from akw.cli.options import (
    curator_option,
    global_option,
    json_option,
    pass_space,
    personal_option,
    rule_options,
    text_or_stdin,
)
from akw.review import proposal_page, propose, remember
from akw.workspace import Workspace


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@click.option("--title", default="", help="By default, its first sentence.")
@click.option("--kind", type=click.Choice(proposal_page.KINDS), help="By default, fact.")
@click.option("-p", "--project", default="", help="By default, this folder's.")
@global_option
@personal_option
@rule_options
@curator_option
@json_option
@pass_space
def command(space: Workspace, /, text: tuple[str, ...], kind: str | None, as_json: bool, **options: Any) -> None:
    """Make one claim a curated page, which the next briefing gives.

    `akw memory undo` takes it back. From an agent's shell it makes a proposal instead.

    \b
    Examples:
      akw remember "Use pytest's monkeypatch, never unittest.mock" --kind preference
      akw remember "Use pnpm, not npm" --when-command "npm install" --action block
      akw remember "Answer me in German" --global --personal
    """
    done = remember.remember(space, remember.Request(text_or_stdin(" ".join(text)), kind=kind or "", **options))
    reach = "every project" if options["is_global"] else "the project"
    said = {
        remember.REMEMBERED: f"Remembered: {done.path}",
        remember.ACCEPTED: f"Remembered, by accepting the proposal that said so: {done.path}",
        remember.WIDENED: f"Already curated, and it now holds in {reach}: {done.path}",
        remember.UPDATED: f"Already curated, and now updated: {done.path}",
        remember.PROPOSED: f"Proposed: {done.path}\nAn agent ran this, so it is a proposal that waits in `akw review`.",
        propose.CURATED: f"Already curated: {done.path}",
        propose.REJECTED: f"Rejected before: {done.path}\nReason: {done.reason or 'none given'}",
    }
    output.emit(done, as_json, [said[done.outcome], *rule_text.lines("Rule", done.rule)])
