"""What the hook does before and after a tool call."""

from __future__ import annotations

from akw import hosts
from akw.hook import rules
from akw.hook.call import Call

_LEARNING_TIME = 0.4
_WITHOUT_QUOTING = str.maketrans("", "", "'\"\\\n")


def before(call: Call) -> None:
    """Refuse a call that a rule forbids, or make the host ask about one that would get too much from akw."""
    was_refused = not hosts.is_disabled() and rules.refuse(call)
    if not was_refused and hosts.named(call.event.agent).has_gate:
        _gate(call)


def after(call: Call) -> None:
    """Add the pages that bear on the call, and what is known of its error."""
    rules.add_notes(call)
    if call.error_lines():
        _tell_of_error(call)


def _gate(call: Call) -> None:
    """Make the host ask first, if the command that is about to run would get more from akw than was pre-approved."""
    host = hosts.load_gate(call.event.agent)
    line, folder = host.shell_call(call.payload)
    if "akw" not in line.translate(_WITHOUT_QUOTING):
        return
    from akw.install import gate

    reason = gate.UNREADABLE
    try:
        reason = gate.reason_to_ask(line, folder, call.locations.vault)
    finally:  # A failure asks too.
        if reason:
            call.print(host.ask(line, reason))


def _tell_of_error(call: Call) -> None:
    from akw.briefing import error_note

    if call.is_journal_open:  # Otherwise it could not be opened, and storing the event has noted why.
        listener = error_note.Listener(call.locations, call.settings, call.event.group_id, call.subagent)
        call.say(error_note.for_error(listener, call.journal, call.error_lines(), lambda: _learn_errors(call)))


def _learn_errors(call: Call) -> None:
    """Write the drafts that are due, and read the errors on the pages that are new."""
    import time

    from akw.capture.catch_up import catch_up
    from akw.known_errors import learn

    with call.workspace() as space:
        catch_up(space, deadline=time.monotonic() + _LEARNING_TIME)
        learn.update(space, deadline=time.monotonic() + _LEARNING_TIME)
