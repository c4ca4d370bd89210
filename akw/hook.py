"""`akw hook HOST [--data-dir DIR]`: what a host runs on each event, with the payload on stdin.

Every event takes one path. The host's module turns the payload into an event, the event is stored, and then the
handler for its kind runs. `_HANDLERS`, at the end, is the table of those. The exception is the event before a shell
command, which is not stored: `_gate` answers it.

A hook is a guest in someone's session. It always exits 0, prints only what the host accepts, and leaves a trace
of any failure for `akw doctor`. Recording imports only light modules; a handler loads the rest where it needs them.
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
from akw.hosts.event import COMPACTED, END, ERROR_LINES, OPENERS, PROMPT, RECORD, START, SUBAGENT_START, Event
from akw.journal import hook_errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from akw.hosts.contract import Gate, Hooks
    from akw.journal.database import Database
    from akw.vault.scan import Scan
    from akw.workspace import Workspace

_USAGE = "Usage: akw hook HOST [--data-dir DIR]\nA host runs this on each event, with the payload on stdin."

# Hosts give the end hook as little as one second. Past this wait, the event is spooled.
_JOURNAL_WAIT = 0.4
_RECALL_TIME = 1.0
_LEARNING_TIME = 0.4
_LEARNING_TIME_AT_END = 0.15
_DECISIONS_SHOWN = 10
_WITHOUT_QUOTING = str.maketrans("", "", "'\"\\\n")


class _Call:
    """One run of the hook, as its handler sees it."""

    def __init__(self, locations: Locations, host: Hooks, payload: dict[str, Any], event: Event) -> None:
        self.locations = locations
        self.settings = Settings(locations.settings)
        self.event = event
        self.name = payloads.text(payload, "hook_event_name")
        self.subagent = payloads.text(payload, "agent_id")
        self.journal: Database | None = None
        self._host = host
        self._payload = payload

    def workspace(self, scanner: Callable[[], Scan] | None = None) -> Workspace:
        """The workspace of the agent whose session the event belongs to."""
        from akw.workspace import Stores, Workspace, agent_actor

        actor = agent_actor(self.event.agent, self.event.group_id)
        stores = Stores(self.locations, scanner=scanner)
        return Workspace(self.locations, actor=actor, folder=self.event.folder, stores=stores, wait=_JOURNAL_WAIT)

    def error_lines(self) -> list[str]:
        """The lines of the error that the model has just been shown, if there is one."""
        if self.name == "Stop":
            return []  # Codex tells of slow commands as a turn ends, when no model is there to read a note.
        return next((entry.text.split("\n") for entry in self.event.entries if entry.kind == ERROR_LINES), [])

    def keep_or_close(self, db: Database) -> None:
        """Keep the journal open for a note on an error. Opening it again would cost more than finding the note."""
        if self.error_lines():
            self.journal = db
        else:
            db.close()

    def answer(self, context: str, notice: str = "") -> None:
        """Hand `context` to the model and show `notice` to the person, in the host's own format."""
        sys.stdout.buffer.write(self._host.answer(self._payload, context, notice).encode())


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
                hook_errors.record(locations, host_name, Invalid(f"The hook option {options[0]!r} is unknown."))
            _handle_event(host_name, locations)
        sys.stdout.flush()
    except BaseException as error:  # Never stop the agent.
        hook_errors.record(locations, host_name, error)
    os._exit(0)  # All is committed and flushed. Tearing down the interpreter would only add time.


def _handle_event(host_name: str, locations: Locations) -> None:
    """Read the event, store it, and pass it to its handler."""
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    gate_event = hosts.named(host_name).gate_event
    # Turning recording off leaves akw's commands pre-approved, so it must not turn the gate off.
    may_be_gated = bool(gate_event) and gate_event.encode() in data
    if privacy.is_disabled() and not may_be_gated:
        return
    host = hosts.load_hooks(host_name)
    payload = payloads.load(data)
    if may_be_gated and payload.get("hook_event_name") == gate_event:
        _gate(hosts.load_gate(host_name), payload, locations)
        return
    if privacy.is_disabled():
        return
    event = host.parse(payload)
    if event is None:
        return
    _add_surroundings(event)
    call = _Call(locations, host, payload, event)
    try:
        if _store(call):
            _HANDLERS[event.kind](call)
    finally:
        if call.journal:
            call.journal.close()


def _store(call: _Call) -> bool:
    """Store the event. Returns False if its session is opted out."""
    try:
        event = call.event
        return recorder.capture(call.locations, call.settings, event, wait=_JOURNAL_WAIT, release=call.keep_or_close)
    except OSError as error:  # A read-only or full disk. The agent can still be briefed, and told.
        hook_errors.record(call.locations, call.event.agent, error)
        return True


def _gate(host: Gate, payload: dict[str, Any], locations: Locations) -> None:
    """Make the host ask first, if the command that is about to run would get more from akw than was pre-approved."""
    line, folder = host.shell_call(payload)
    if "akw" not in line.translate(_WITHOUT_QUOTING):
        return
    from akw.install import gate

    reason = gate.UNREADABLE
    try:
        reason = gate.reason_to_ask(line, folder, locations.vault)
    finally:  # A failure asks too.
        if reason:
            print(host.ask(line, reason), flush=True)


def _add_surroundings(event: Event) -> None:
    """Add what the payload does not say: a project named in the environment, and which process is the host."""
    event.project = named_project()
    is_prompt = bool(event.entries) and event.entries[0].kind == PROMPT
    if not event.process and (event.kind == START or is_prompt):
        from akw.hosts import process

        event.process = process.calling_host()


def _brief(call: _Call) -> None:
    """Give the agent its briefing, and tell the person which of their decisions were applied."""
    from akw.briefing.session_start import brief_session
    from akw.install import utf8_upgrade

    with call.workspace() as space:
        try:
            utf8_upgrade.upgrade(space, attended=False)
        except Exception as error:  # The briefing is still worth giving.
            hook_errors.record(space.locations, call.event.agent, error)
        opening = call.event.kind == START and call.event.attended
        briefing = brief_session(space, opening=opening, compacted=call.event.kind == COMPACTED)
        call.answer(briefing.text, "\n".join(briefing.applied[:_DECISIONS_SHOWN]))


def _brief_subagent(call: _Call) -> None:
    """Give a subagent the guidance, if there is any."""
    from akw.briefing.session_start import brief_subagent

    with call.workspace() as space:
        guidance = brief_subagent(space)
    if guidance:
        call.answer(guidance)


def _write_draft(call: _Call) -> None:
    """Write the draft of the segment that has just ended."""
    from akw.capture import catch_up

    with call.workspace() as space:
        catch_up.write_own(space)
    _learn_errors(call, _LEARNING_TIME_AT_END)


def _respond(call: _Call) -> None:
    """Say what is known of a command's error, or what bears on a prompt."""
    if call.journal:
        _tell_of_error(call, call.journal)
    else:
        _answer_prompt(call)


def _tell_of_error(call: _Call, db: Database) -> None:
    from akw.briefing import error_note

    listener = error_note.Listener(call.locations, call.settings, call.event.group_id, call.subagent)
    note = error_note.for_error(listener, db, call.error_lines(), lambda: _draft_and_learn_errors(call))
    if note:
        call.answer(note)


def _draft_and_learn_errors(call: _Call) -> None:
    import time

    from akw.capture.catch_up import catch_up

    with call.workspace() as space:
        catch_up(space, deadline=time.monotonic() + _LEARNING_TIME)
    _learn_errors(call, _LEARNING_TIME)


def _learn_errors(call: _Call, seconds: float) -> None:
    """Let the sessions that are running know of the errors on pages that are new."""
    import time

    from akw.known_errors import learn

    with call.workspace() as space:
        learn.update(space, deadline=time.monotonic() + seconds)


def _answer_prompt(call: _Call) -> None:
    """If the event holds a prompt or a pasted plan, give what recall finds, and ask that a lesson in it be proposed."""
    entries = call.event.entries
    if not entries or entries[0].kind not in OPENERS:
        return
    nudge = _nudge(call)
    pointers = ""
    try:
        pointers = _recall(call, if_late=nudge)
    finally:  # The nudge has been counted, so it is given even if recall fails.
        if pointers or nudge:
            call.answer("\n".join(filter(None, [pointers, nudge])))


def _nudge(call: _Call) -> str:
    event = call.event
    if not (call.settings.nudge and event.attended) or call.subagent:
        return ""
    from akw.lessons import plain_signs

    own_words = "\n".join(entry.text for entry in event.entries if entry.is_from_user)
    lesson = plain_signs.lesson_in(own_words)
    if not lesson:
        return ""
    from akw.briefing import nudge

    return nudge.for_lesson(call.locations, event.group_id, lesson)


def _recall(call: _Call, *, if_late: str) -> str:
    """Pointers to the pages that strongly match the prompt. Out of time, the process answers `if_late` and ends."""
    if not call.settings.recall:
        return ""
    from akw.briefing import request

    prompt = request.in_entries(call.event.entries)
    if not request.is_worth_a_search(prompt):
        return ""

    def give_up() -> None:  # The prompt is stored by now, so the process can end at any moment.
        try:
            if if_late:
                call.answer(if_late)
                sys.stdout.flush()
        finally:
            os._exit(0)

    cancel = _call_after(_RECALL_TIME, give_up)
    try:
        return _find_pointers(call, prompt)
    finally:
        cancel()


def _find_pointers(call: _Call, prompt: str) -> str:
    """Ask a running `akw watch`, which has the index open. If there is none, search in this process."""
    from akw.watch import client

    event = call.event
    pointers = client.recall(call.locations.socket, event.agent, event.group_id, prompt, event.folder)
    if pointers is not None:
        return pointers
    from akw.search import warmup

    scanner = warmup.scan_ahead(call.locations)  # It scans while the slow import below runs.
    from akw.briefing.recall import recall

    return recall(call.workspace(scanner), prompt, in_session=True).text


def _call_after(seconds: float, act: Callable[[], None]) -> Callable[[], object]:
    """Call `act` after this long, unless the function that is returned is called first.

    A signal is used where there is one, because a timer's thread would make it unsafe to fork.
    """
    import signal

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, lambda *_: act())
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return lambda: signal.setitimer(signal.ITIMER_REAL, 0)
    import threading

    timer = threading.Timer(seconds, act)
    timer.start()
    return timer.cancel


_HANDLERS: dict[str, Callable[[_Call], None]] = {
    START: _brief,
    COMPACTED: _brief,
    RECORD: _respond,
    END: _write_draft,
    SUBAGENT_START: _brief_subagent,
}
