"""`akw hook HOST [--data-dir DIR]`: what a host runs on each event, with the payload on stdin.

A hook is a guest in someone's session. It always exits 0, prints only what the host accepts, and leaves a trace
of any failure for `akw doctor`. Recording imports only light modules; a draft or a briefing loads the rest.
"""

from __future__ import annotations

import os
import sys

from akw import hosts
from akw.base.errors import Invalid
from akw.base.locations import Locations, named_project
from akw.base.settings import Settings
from akw.capture import privacy, recorder
from akw.hosts import payloads
from akw.hosts.event import END, PROMPT, RECORD, START, Event
from akw.journal import hook_errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from akw.vault.scan import Scan
    from akw.workspace import Workspace

# Hosts give the end hook as little as one second. Past this wait, the event is spooled.
_JOURNAL_WAIT = 0.4
_RECALL_TIME = 1.0


def main(arguments: list[str]) -> None:
    host_name = arguments[0] if arguments else ""
    options = arguments[1:]
    data_dir = ""
    if options[:1] == ["--data-dir"] and len(options) > 1:
        data_dir, options = options[1], options[2:]
    locations = Locations.find(data_dir)
    try:
        if "--check" in options:  # How doctor sees that the installed command runs.
            hosts.load_hooks(host_name)
            print("ok")
        elif {"-h", "--help"} & {*arguments}:
            print("Usage: akw hook HOST [--data-dir DIR]\nA host runs this on each event, with the payload on stdin.")
        else:
            if options:
                hook_errors.record(locations, host_name, Invalid(f"The hook option {options[0]!r} is unknown."))
            _handle(host_name, locations)
        sys.stdout.flush()
    except BaseException as error:  # Never stop the agent.
        hook_errors.record(locations, host_name, error)
    os._exit(0)  # All is committed and flushed. Tearing down the interpreter would only add time.


def _handle(host_name: str, locations: Locations) -> None:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if privacy.is_disabled():
        return
    host = hosts.load_hooks(host_name)
    payload = payloads.load(data)
    if (event := host.parse(payload)) is None:
        return
    event.project = named_project()
    if not event.process and (event.kind == START or (event.entries and event.entries[0].kind == PROMPT)):
        from akw.hosts import process

        event.process = process.calling_host()
    settings = Settings(locations.settings)
    try:
        if not recorder.capture(locations, settings, event, wait=_JOURNAL_WAIT):
            return
    except OSError as error:  # A read-only or full disk. The agent can still be briefed, and told.
        hook_errors.record(locations, host_name, error)
    if event.kind == RECORD:
        prompt = "\n".join(entry.text for entry in event.entries if entry.kind == PROMPT)
        if prompt and settings.recall and (pointers := _recall(locations, event, prompt)):
            sys.stdout.buffer.write(host.answer(payload, pointers).encode())
        return

    with _workspace(locations, event) as space:
        if event.kind == END:
            from akw.capture import catch_up

            catch_up.write_own(space)
        else:
            from akw.briefing.session_start import brief_session

            briefing = brief_session(space, opening=event.kind == START and event.attended)
            sys.stdout.buffer.write(host.answer(payload, briefing.text, "\n".join(briefing.applied[:10])).encode())


def _recall(locations: Locations, event: Event, prompt: str) -> str:
    """The prompt is stored by now, so the process can end at any moment."""
    from akw.index import stopwords
    from akw.watch import client

    if not stopwords.telling(prompt := prompt[: stopwords.MAX_PROMPT_CHARS]):
        return ""
    call_off = _end_after(_RECALL_TIME)
    try:
        command = ["recall", "--session", event.agent, event.group_id, "--", prompt]
        if answer := client.ask(locations.socket, command, event.folder, piped=True):
            return answer[1].decode().strip()
        from akw.search import warmup

        scanner = warmup.scan_ahead(locations)
        from akw.briefing import recall

        space = _workspace(locations, event, scanner)
        return recall.recall(space, prompt, in_session=True).text
    finally:
        call_off()


def _workspace(locations: Locations, event: Event, scanner: Callable[[], Scan] | None = None) -> Workspace:
    """The workspace of the agent whose session the event belongs to."""
    from akw.workspace import Stores, Workspace, agent_actor

    actor = agent_actor(event.agent, event.group_id)
    stores = Stores(locations, scanner=scanner)
    return Workspace(locations, actor=actor, folder=event.folder, stores=stores, wait=_JOURNAL_WAIT)


def _end_after(seconds: float) -> Callable[[], object]:
    """Returns what calls it off. A signal, where there is one, leaves the process free to fork."""
    import signal

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return lambda: signal.setitimer(signal.ITIMER_REAL, 0)
    import threading

    (timer := threading.Timer(seconds, os._exit, [0])).start()
    return timer.cancel
