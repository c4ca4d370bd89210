"""What the hook does when a session or a subagent starts, and when a session ends."""

import os
import time

from akw.hook import rules
from akw.hook.call import Call
from akw.hosts import payloads
from akw.hosts.event import COMPACTED, END, START, SUBAGENT_START

_LEARNING_TIME = 0.15
_DECISIONS_SHOWN = 10


def _start(call: Call) -> None:
    """Brief the session, and only then launch the watch, so that the two do not compete for the processor."""
    try:
        _brief(call)
    finally:
        if os.path.exists(call.locations.watch_consent):
            from akw.watch import launch

            launch.at_session_start(call.locations)


def _brief(call: Call) -> None:
    """Give the agent its briefing, and tell the person which of their decisions were applied."""
    from akw.search import warmup

    call.close_journal()  # The scan forks, the workspace opens its own, and an upgrade may replace the file.
    scan = warmup.SharedScan(call.locations)
    wait_for_engine = warmup.spare_ahead(call.locations) if scan.is_ahead else lambda: None
    from akw.briefing.session_start import brief_session
    from akw.install import utf8_upgrade
    from akw.vault import place

    wait_for_engine()
    with call.workspace(scan.take) as space:
        try:
            utf8_upgrade.upgrade(space, attended=False)
        except Exception as error:  # The briefing is still worth giving.
            call.note_failure(error)
        opening = call.event.kind == START and call.event.attended
        briefing = brief_session(space, opening=opening, compacted=call.event.kind == COMPACTED)
        call.say(briefing.text, "\n".join(briefing.applied[:_DECISIONS_SHOWN]))
    if notice := place.notice(call.locations):
        call.say(f"akw: {notice}", f"akw: {notice}")
    rules.refresh(call, scanned=scan.latest)


def _brief_subagent(call: Call) -> None:
    """Give a subagent the guidance, if there is any."""
    from akw.briefing.session_start import brief_subagent

    with call.workspace() as space:
        call.say(brief_subagent(space, payloads.text(call.payload, "agent_type")))


def _write_draft(call: Call) -> None:
    """Write the draft of the segment that has just ended, and let the sessions that are running know of its errors."""
    from akw.capture import catch_up
    from akw.known_errors import learn

    with call.workspace() as space:
        catch_up.write_own(space)
        learn.update(space, deadline=time.monotonic() + _LEARNING_TIME)


HANDLERS = {START: _start, COMPACTED: _brief, END: _write_draft, SUBAGENT_START: _brief_subagent}
