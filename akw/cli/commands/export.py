"""`akw export`: write the project's guidance and skills into its repository."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, json_option, pass_space
from akw.export.run import Export, export
from akw.workspace import Workspace


@click.command("export")
@click.option("--to", metavar="FILE", help="The file to hold the block.  [default: AGENTS.md at the project's root]")
@click.option("--check", is_flag=True, help="Write nothing. Say what is out of date, and exit 1 if anything is.")
@click.option("--skills", metavar="DIR", help="Also copy this project's skills into this folder.")
@curator_option
@json_option
@pass_space
def command(space: Workspace, to: str | None, check: bool, skills: str | None, as_json: bool) -> None:
    """Write this project's guidance into AGENTS.md, for teammates without akw.

    Only a marked block of the file changes. Personal pages, quotations and secrets stay out.

    \b
    Examples:
      akw export
      akw export --to CLAUDE.md --skills .claude/skills
      akw export --check
    """
    result = export(space, to=to, skills=skills, check=check)
    output.emit(result, as_json, [*result.differences, *_outcome(result, check=check, with_skills=skills is not None)])
    if check and not result.up_to_date:
        click.get_current_context().exit(1)


def _outcome(result: Export, *, check: bool, with_skills: bool) -> list[str]:
    if check and not result.up_to_date:
        return ["The export is out of date. Run this again without --check."]
    held = f"{count(len(result.pages), 'page')} in {result.file}"
    if with_skills:
        held += f", and {count(len(result.skills), 'skill')}"
    lines = [f"Exported {held}." if result.written else f"Up to date: {held}."]
    if result.written and result.global_pages:
        lines.append(f"That includes {count(result.global_pages, 'global page')}. `personal: true` keeps one out.")
    if result.personal_left_out:
        lines.append(f"Left out: {count(result.personal_left_out, 'personal page')}.")
    return lines
