"""`akw group`: record a session from the shell, and look at what was recorded."""

import sys
from collections.abc import Iterator

import click

from akw import hosts
from akw.base import clock
from akw.base.errors import AkwError, NotFound
from akw.base.text import count, shorten
from akw.capture import group_rows, groups, recorder
from akw.cli import output
from akw.cli.options import NOT_INITIALISED, Verbs, content_options, is_ready, json_option, pass_space, read_content
from akw.hosts import payloads
from akw.hosts.event import PROMPT, REPLY, Entry
from akw.workspace import Workspace

_TURN_HEAD_WIDTH = 33  # The kind and the time.

_group_option = click.option(
    "-g", "--group-id", "--session", default="", help="The group, or the start of its id. By default, the caller's own."
)


@click.group("group", cls=Verbs)
def command() -> None:
    """Record a session with shell calls alone, and look at what was recorded.

    The default group is the caller's own: a payload's session_id, the host's variable, or AKW_GROUP_ID. Otherwise it
    is the newest open one started from this folder, or else in this project.
    """


@command.command()
@click.option("-g", "--group-id", "--session", default="", help="Continue this group, or make one with this id.")
@click.option("-p", "--project", default="", help="The project's name or id. By default, the folder's.")
@click.option("-a", "--agent", default=hosts.DEFAULT, show_default=True, help="The agent's name.")
@click.option("--working-dir", default="", help="The project's folder. By default, this one.")
@json_option
@pass_space
def start_command(space: Workspace, group_id: str, project: str, agent: str, working_dir: str, as_json: bool) -> None:
    """Start a group, or a new segment of one, and print its id.

    \b
    Example:
      export AKW_GROUP_ID=$(akw group start --agent nightly-job)
    """
    started = groups.start(space, group_id, project=project, agent=agent, folder=working_dir)
    if not as_json:
        output.say(started.group_id)
        return
    from akw.briefing.recommended_pages import recommended
    from akw.doctor.status import pending

    segment = started.segment
    result: dict[str, object] = {
        "group_id": started.group_id,
        "segment_start_at": segment.started_at if segment else None,
        "pending": pending(space),
        "recommended_context": recommended(space, segment.project_id if segment else None),
    }
    if idle := started.idle_closed:
        reason = {"reason": "idle_close_on_stale", "idle_minutes": groups.IDLE_MINUTES}
        result["idle_closed_segment"] = group_rows.marker(idle, "idle_close", idle.latest_at, reason)
    output.emit(result, True)


@command.command()
@_group_option
@json_option
@pass_space
def end_command(space: Workspace, group_id: str, as_json: bool) -> None:
    """End the open segment, write its draft, and print the group's id.

    \b
    Example:
      akw group end
    """
    try:
        ended = groups.end(space, group_id)
    except NotFound as error:
        space.remarks.append(error.message)
        output.emit({"group_id": None, "drafts": []}, as_json)
    else:
        output.emit(ended, as_json, ended.group_id)


@command.command()
@_group_option
@pass_space
def prompt_command(space: Workspace, group_id: str) -> None:
    """Store a prompt, given as JSON on stdin.

    \b
    Example:
      echo '{"prompt": "Why is the build red?"}' | akw group prompt
    """
    _record(space, group_id, {"prompt": PROMPT})


@command.command()
@_group_option
@click.option("-b", "--batch-size", type=int, expose_value=False, help="Has no effect: a turn is stored at once.")
@pass_space
def turn_command(space: Workspace, group_id: str) -> None:
    """Store a reply, given as JSON on stdin. The JSON may hold the prompt too.

    \b
    Example:
      echo '{"last_assistant_message": "A lock file was stale."}' | akw group turn
    """
    _record(space, group_id, {"prompt": PROMPT, "last_assistant_message": REPLY})


def _record(space: Workspace, group_id: str, kinds: dict[str, str]) -> None:
    """Store the texts in the JSON on stdin. `kinds` maps each key to the kind of entry that it holds.

    Harnesses call this from their hooks, so bad input is no error.
    """
    try:
        payload = payloads.load(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    except AkwError:
        return
    given = [Entry(kind, payloads.text(payload, key)) for key, kind in kinds.items()]
    entries = [entry for entry in given if entry.text.strip()]
    turn_id = payloads.text(payload, "prompt_id") or payloads.text(payload, "turn_id")
    session_id = payloads.text(payload, "session_id")
    if entries and not groups.record(space, entries, group_id, session_id=session_id, turn_id=turn_id):
        space.remarks.append("Nothing was stored: no group is open here, or this session is not being recorded.")


@command.command()
@_group_option
@pass_space
def flush_command(space: Workspace, group_id: str) -> None:
    """Store any events that are waiting because the journal was busy.

    \b
    Example:
      akw group flush
    """
    recorder.drain(space.journal, space.locations, space.settings)


@command.command()
@content_options
@_group_option
@json_option
@pass_space
def summary_command(
    space: Workspace, content: str | None, content_file: str | None, group_id: str, as_json: bool
) -> None:
    """Store an agent's own summary of its segment. It heads the draft.

    \b
    Example:
      akw group summary --content "Moved the pool into post_fork, since workers shared a socket."
    """
    stored = groups.summarise(space, read_content(content, content_file), group_id)
    text = f"Summary stored for {stored}." if stored else "This session is not being recorded, so nothing was stored."
    output.emit({"group_id": stored, "stored": stored is not None}, as_json, text)


@command.command()
@_group_option
@json_option
@pass_space
def status_command(space: Workspace, group_id: str, as_json: bool) -> None:
    """Show the open segment.

    \b
    Example:
      akw group status --json
    """
    if not is_ready(space, as_json, {"error": NOT_INITIALISED}):
        return
    segment = groups.open_segment(space, groups.chosen(space, group_id))
    if segment is None:
        output.emit({"group_id": None, "segment_start_at": None, "segment_turn_count": 0}, as_json, "No active group.")
        return
    result = {
        "group_id": segment.group_id,
        "segment_start_at": segment.started_at,
        "segment_turn_count": segment.turn_count,
        "agent": segment.agent,
        "project_id": segment.project_id,
        "latest_at": segment.latest_at,
        "project": segment.project,
    }
    rows = {
        "Group": segment.group_id,
        "Agent": segment.agent,
        "Project": f"{segment.project_id} ({segment.project})" if segment.project_id else "(none)",
        "Segment start": segment.started_at,
        "Latest activity": segment.latest_at,
        "Turns": segment.turn_count,
    }
    output.emit(result, as_json, output.labelled(rows.items()))


@command.command("list")
@click.option("-r", "--recent", is_flag=True, help="Only the last ten.")
@json_option
@pass_space
def list_groups(space: Workspace, recent: bool, as_json: bool) -> None:
    """List groups, oldest first.

    \b
    Example:
      akw group list --recent
    """
    if is_ready(space, as_json, []):
        found = group_rows.groups(space, last=10 if recent else 0)
        lines = [group_line(each, clock.local_minute(each.latest_at)) for each in found]
        output.emit(found, as_json, lines or "No groups found.")


@command.command()
@click.argument("group_id", metavar="ID")
@click.option("--segment-start", help="Only the segment that started at this time.")
@click.option("--full", is_flag=True, help="Show whole prompts and replies.")
@json_option
@pass_space
def turns_command(space: Workspace, group_id: str, segment_start: str | None, full: bool, as_json: bool) -> None:
    """Show a group's prompts and replies.

    \b
    Example:
      akw group turns 92e16216 --full
    """
    try:
        found = group_rows.rows(space, group_id, segment_start)
    except NotFound:
        found = []
    output.emit(found, as_json, _turn_lines(found, full=full) if found else "No turns found.")


@command.command()
@json_option
@pass_space
def context_command(space: Workspace, as_json: bool) -> None:
    """Print the last five groups to stderr. `akw context` gives the whole briefing.

    \b
    Example:
      akw group context
    """
    found = group_rows.groups(space, last=5)[::-1]
    output.emit(found, as_json)
    if found and not as_json:
        output.remark("[agent-knowledge] recent groups:")
        for each in found:
            output.remark(
                f"  {group_line(each, clock.local_minute(each.latest_at))} ({count(each.turn_count, 'turn')})"
            )
            for path in each.drafts[-2:]:
                output.remark(f"      {path}")


def group_line(group: group_rows.Group, times: str) -> str:
    """A group as one line of a listing. On a terminal, whose it was and its topic get a second line."""
    is_open = group.kind in ("start", "turn")
    kind = output.style(f"[{group.kind:10}]", fg="green" if is_open else None)
    when = f"{kind} {group.group_id[:12]}... | {times}"
    whose = f"{group.agent} | {group.project or '-'} | "
    if not output.is_terminal():
        return f"{when} | {whose}{output.bold(group.topic)}"
    topic = output.fitted(group.topic, output.columns() - len(f"  {whose}"))
    return f"{when}\n  {whose}{output.bold(topic)}"


def _turn_lines(rows: list[group_rows.Row], *, full: bool) -> Iterator[str]:
    for row in rows:
        time = row.created_at[:19].replace("T", " ")
        head = f"[{row.kind:11}] {time}"
        if row.request is None:
            yield output.dim(head)
        else:
            request = row.request if full else shorten(row.request, 120)
            yield f"{output.dim(head)} | {output.bold(request)}"
        if row.response:
            response = row.response if full else shorten(row.response, 240)
            yield f"{'':{_TURN_HEAD_WIDTH}} → {response}"
