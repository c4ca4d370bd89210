"""`akw group`: the life of a session."""

import click

from akw.capture import groups
from akw.cli import output
from akw.cli.options import content_options, json_option, pass_space, read_content
from akw.workspace import Workspace


@click.group()
def group() -> None:
    """Record a session, and look at what was recorded."""


@group.command()
@content_options
@click.option("-g", "--group-id", help="The group, or the start of its id. By default, the caller's own.")
@json_option
@pass_space
def summary(
    space: Workspace, content: str | None, content_file: str | None, group_id: str | None, as_json: bool
) -> None:
    """Store an agent's own summary of its segment. It heads the draft.

    \b
    Example:
      akw group summary --content "Moved the pool into post_fork, since workers shared a socket."
    """
    stored = groups.summarise(space, read_content(content, content_file), group_id)
    text = f"Summary stored for {stored}." if stored else "This session is not being recorded, so nothing was stored."
    output.emit({"group_id": stored, "stored": stored is not None}, as_json, text)
