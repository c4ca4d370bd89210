"""`akw status`: count what the data folder holds."""

import click

from akw import hosts
from akw.base import clock
from akw.base.text import clean, count
from akw.cli import output
from akw.cli.options import json_option, not_initialised, pass_space
from akw.doctor import status
from akw.workspace import Workspace


@click.command("status")
@json_option
@pass_space
def command(space: Workspace, as_json: bool) -> None:
    """Count what the data folder holds.

    \b
    Example:
      akw status --json
    """
    found = status.status(space)
    groups = found.groups
    pending = found.pending
    incomplete = f"{groups.orphaned} orphan, {groups.closed_no_draft_segments} closed-no-draft"
    to_curate = f"{pending.unarchived_session_drafts} to curate (today's and imported ones are not counted)"
    rows = {
        "Data directory": found.data_dir,
        "Memory directory": found.memory_dir,
        "Projects": found.projects,
        "Groups": f"{groups.total} total, {groups.open} open, {groups.orphaned} orphaned",
        "Turns": found.turns,
        "Last capture": clock.local_minute(found.last_capture) if found.last_capture else "nothing yet",
        "Session drafts": f"{found.pages['session_draft']} in all, {to_curate}",
        "Incomplete": f"{pending.incomplete_segments} ({incomplete})",
        "Knowledge pages": found.pages["knowledge"],
        "Skills pages": found.pages["skill"],
        "Agents pages": found.pages["agent"],
        "Search index": "built" if found.index_built else "not built yet; the first search builds it",
        "Watch": found.watch,
    }
    for source in found.sources:
        state = source.problem or f"has {count(source.pages, 'note')}"
        rows[f"Source {source.name}"] = f"{clean(source.path)} {state}"
    profiles = [
        (f"{hosts.named(each.host).label} profile", f"{each.folder} is {'' if each.connected else 'not '}connected")
        for each in found.profiles
    ]
    lines = output.labelled([*rows.items(), *profiles])
    if pending.incomplete_segments:
        lines += ["", "Run `akw recover` to close and write them up."]
    output.emit(found, as_json, lines if found.initialized else not_initialised(space))
