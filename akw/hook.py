"""`akw hook HOST [--data-dir DIR]`: what a host runs on each event, with the payload on stdin.

A hook is a guest in someone's session. It always exits 0, prints only what the host accepts, and leaves a trace
of any failure for `akw doctor`. Recording imports only light modules; a draft or a briefing loads the rest.
"""

from __future__ import annotations

import os
import sys

from akw import hosts
from akw.base.errors import Invalid
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.capture import privacy, recorder
from akw.hosts import event as kinds
from akw.hosts import payloads
from akw.journal import failures

# Hosts give the end hook as little as one second. Past this wait, the event is spooled.
_JOURNAL_WAIT = 0.4


def main(arguments: list[str]) -> None:
    host_name = arguments[0] if arguments else ""
    options = arguments[1:]
    data_dir = ""
    if options[:1] == ["--data-dir"] and len(options) > 1:
        data_dir, options = options[1], options[2:]
    locations = Locations.find(data_dir)
    try:
        if "--check" in options:  # How doctor sees that the installed command runs.
            hosts.load(host_name)
            print("ok")
        elif {"-h", "--help"} & {*arguments}:
            print("Usage: akw hook HOST [--data-dir DIR]\nA host runs this on each event, with the payload on stdin.")
        else:
            if options:
                failures.record(locations, host_name, Invalid(f"The hook option {options[0]!r} is unknown."))
            _handle(host_name, locations)
        sys.stdout.flush()
    except BaseException as error:  # Never stop the agent.
        failures.record(locations, host_name, error)
    os._exit(0)  # All is committed and flushed. Tearing down the interpreter would only add time.


def _handle(host_name: str, locations: Locations) -> None:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if privacy.is_disabled():
        return
    host = hosts.load(host_name)
    payload = payloads.load(data)
    if (event := host.parse(payload)) is None:
        return
    event.project = os.environ.get("AKW_PROJECT", "").strip()
    if not event.process and (event.kind == kinds.START or (event.entries and event.entries[0][0] == kinds.PROMPT)):
        from akw.base import processes

        event.process = processes.calling_host()
    settings = Settings(locations.settings)
    try:
        if not recorder.capture(locations, settings, event, wait=_JOURNAL_WAIT):
            return
    except OSError as error:  # A read-only or full disk. The agent can still be briefed, and told.
        failures.record(locations, host_name, error)
    if event.kind == kinds.RECORD:
        return

    from akw.workspace import Workspace

    with Workspace(locations, folder=event.folder, agent=(event.agent, event.group_id), wait=_JOURNAL_WAIT) as space:
        if event.kind == kinds.END:
            from akw.capture import catching_up

            catching_up.write_own(space)
        else:
            from akw.briefing.session import brief

            briefing = brief(space, in_session=True, opening=event.kind == kinds.START and event.attended)
            sys.stdout.buffer.write(host.answer(payload, briefing.text).encode())
