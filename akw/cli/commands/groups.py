"""`akw groups`: list the recorded sessions, with their project and topic."""

import click

from akw.base import clock
from akw.base.errors import NotFound
from akw.capture import group_rows
from akw.cli import output
from akw.cli.commands.group import group_line
from akw.cli.options import is_ready, json_option, pass_space
from akw.workspace import Workspace


@click.command("groups")
@click.option("-p", "--project", help="Only this project, by name or id.")
@json_option
@pass_space
def command(space: Workspace, project: str | None, as_json: bool) -> None:
    """List groups with their project and topic, oldest first.

    \b
    Example:
      akw groups --project shop
    """
    if not is_ready(space, as_json, []):
        return
    try:
        found = group_rows.groups(space, project=project)
    except NotFound as error:
        output.emit([], as_json, error.message)
        return
    lines = []
    for group in found:
        times = f"started {clock.local_minute(group.started_at)} | last {clock.local_minute(group.latest_at)}"
        lines.append(group_line(group, times))
    output.emit(found, as_json, lines or "No groups found.")
