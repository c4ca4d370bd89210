"""`akw hook HOST [--data-dir DIR]`: what a host runs on each event, with the payload on stdin.

Every event takes one path. The host's module turns the payload into an event, the event is stored, and then the
handler for its kind runs. The exception is the event before a tool call, which is not stored.

A hook is a guest in someone's session. It always exits 0, prints only what the host accepts, and leaves a trace
of any failure for `akw doctor`. Recording imports only light modules, and each handler is loaded when it is needed.
"""

from __future__ import annotations

import os
import sys

from akw import hosts
from akw.base.errors import Invalid
from akw.base.locations import Locations, named_project
from akw.hook.call import JOURNAL_WAIT, Call
from akw.hosts import payloads, tool_use
from akw.hosts.event import OPENERS, PROMPT, RECORD, START, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOREIGN_FIELDS = {"cursor_version", "conversation_id", "workspace_roots", "timestamp", "sessionId", "hookEventName"}
_USAGE = "Usage: akw hook HOST [--data-dir DIR]\nA host runs this on each event, with the payload on stdin."


def main(arguments: list[str]) -> None:
    """Run the hook and end the process. `arguments` are the words after `akw hook`."""
    host_name = arguments[0] if arguments else ""
    options = arguments[1:]
    data_dir = ""
    if len(options) > 1 and options[0] == "--data-dir":
        data_dir = options[1]
        options = options[2:]
    locations = Locations.find(data_dir)
    try:
        if "--check" in options:  # How doctor sees that the installed command runs.
            hosts.load_hooks(host_name)
            print("ok")
        elif "-h" in arguments or "--help" in arguments:
            print(_USAGE)
        else:
            if options:
                _note_failure(locations, host_name, Invalid(f"The hook option {options[0]!r} is unknown."))
            handle_event(host_name, locations)
        sys.stdout.flush()
    except BaseException as error:  # Never stop the agent.
        _note_failure(locations, host_name, error)
    os._exit(0)  # All is committed and flushed. Tearing down the interpreter would only add time.


def handle_event(host_name: str, locations: Locations) -> None:
    """Read the event, store it, and pass it to its handler."""
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    is_disabled = hosts.is_disabled()
    # Turning akw off leaves its commands pre-approved, so it must not turn the gate off.
    if is_disabled and not any(name.encode() in data for name in tool_use.BEFORE):
        return
    host = hosts.load_hooks(host_name)
    payload = payloads.load(data)
    if _may_be_from_another(host_name, payload):
        from akw.hosts import senders

        sent = senders.resolve(host_name, payload)
        if sent is None:
            return
        host_name, payload = sent
        host = hosts.load_hooks(host_name)
    name = payloads.text(payload, "hook_event_name")
    if is_disabled and name not in tool_use.BEFORE:
        return
    event = None if name in tool_use.BEFORE else host.parse(payload)
    if event is None and name in tool_use.BEFORE + tool_use.AFTER:
        session_id = payloads.text(payload, "session_id")
        event = Event(RECORD, host_name, session_id, folder=host.session_folder(payload))
    if event is None:
        return
    _add_surroundings(event)
    call = Call(locations, host, payload, event)
    try:
        if _store(call):
            _handle(call)
    finally:  # What has been counted as said is given, even if a later part fails.
        call.answer()
        call.close_journal()


def _may_be_from_another(host_name: str, payload: dict[str, Any]) -> bool:
    """Whether a payload needs a closer look, since other hosts run Claude Code's hooks. Its own need none."""
    if host_name != "claude":
        return host_name == "cursor"
    return not _FOREIGN_FIELDS.isdisjoint(payload) or payloads.text(payload, "hook_event_name")[:1].islower()


def _store(call: Call) -> bool:
    """Store the event, if it holds anything. Returns False if its session is opted out."""
    if call.event.kind == RECORD and not call.event.entries:
        return True
    from akw.capture import recorder

    try:
        return recorder.capture(call.locations, call.settings, call.event, wait=JOURNAL_WAIT, release=call.keep)
    except OSError as error:  # A read-only or full disk. The agent can still be briefed, and told.
        call.note_failure(error)
        return True


def _handle(call: Call) -> None:
    if call.name in tool_use.BEFORE:
        from akw.hook import tool

        tool.before(call)
    elif call.name in tool_use.AFTER:
        from akw.hook import tool

        tool.after(call)
    elif call.event.kind != RECORD:
        from akw.hook import session

        session.HANDLERS[call.event.kind](call)
    if call.event.entries and call.event.entries[0].kind in OPENERS:
        from akw.hook import prompt

        prompt.respond(call)


def _add_surroundings(event: Event) -> None:
    """Add what the payload does not say: a project named in the environment, and which process is the host."""
    event.project = named_project()
    is_prompt = bool(event.entries) and event.entries[0].kind == PROMPT
    if not event.process and (event.kind == START or is_prompt):
        from akw.hosts import process

        event.process = process.calling_host()


def _note_failure(locations: Locations, host_name: str, error: BaseException) -> None:
    from akw.journal import hook_errors

    hook_errors.record(locations, host_name, error)
