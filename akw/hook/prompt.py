"""What the hook does on a prompt or a pasted plan."""

from __future__ import annotations

import os

from akw.hook import head_start, rules
from akw.hook.call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_RECALL_TIME = 1.0
_WATCH_WAIT = 0.015  # Seconds. It has already had the time that recording took.


def respond(call: Call) -> None:
    """Tell of new rules, give what recall finds, and ask that a lesson in the prompt be proposed."""
    rules.refresh(call, thorough=not _is_watch_attending(call, _WATCH_WAIT))
    call.close_journal()  # Recall forks, and SQLite forbids carrying a connection across that.
    nudge = _nudge(call)
    try:
        call.say(_recall(call, if_late=nudge))
    finally:  # The nudge has been counted, so it is given even if recall fails.
        call.say(nudge)
        _bring_back_watch(call)


def _is_watch_attending(call: Call, wait: float = 0) -> bool:
    """Whether a running `akw watch` has turned to this prompt."""
    if not os.path.exists(call.locations.socket):
        return False
    return head_start.preview(call.locations, call.event.agent).is_taken(wait)


def _bring_back_watch(call: Call) -> None:
    """Launch the watch again if this session has outlived it."""
    locations = call.locations
    if os.path.exists(locations.watch_consent) and not os.path.exists(locations.socket):
        from akw.watch import launch

        launch.at_prompt(locations)


def _nudge(call: Call) -> str:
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


def _recall(call: Call, *, if_late: str) -> str:
    """Pointers to the pages that strongly match the prompt. Out of time, the process says `if_late` and ends."""
    if not call.settings.recall:
        return ""
    from akw.briefing import request

    prompt = request.in_entries(call.event.entries)
    if not request.is_worth_a_search(prompt):
        return ""

    def give_up() -> None:  # The prompt is stored by now, so the process can end at any moment.
        try:
            call.say(if_late)
            call.answer()
            _bring_back_watch(call)
        finally:
            os._exit(0)

    cancel = _call_after(_RECALL_TIME, give_up)
    try:
        return _find_pointers(call, prompt)
    finally:
        cancel()


def _find_pointers(call: Call, prompt: str) -> str:
    """Ask a running `akw watch`, which has the index open. If there is none, search in this process."""
    pointers = _ask_watch(call, prompt)
    if pointers is not None:
        return pointers
    from akw.search import warmup

    scanner = warmup.scan_ahead(call.locations)  # It scans while the slow import below runs.
    source_scanner = warmup.scan_sources_ahead(call.locations)
    from akw.briefing.recall import recall

    pointers = _ask_watch(call, prompt)  # One that was only busy is still the quicker way.
    if pointers is not None:
        return pointers
    return recall(call.workspace(scanner, source_scanner), prompt, in_session=True).text


def _ask_watch(call: Call, prompt: str) -> str | None:
    if not _is_watch_attending(call):
        return None
    from akw.watch import client

    event = call.event
    return client.recall(call.locations.socket, event.agent, event.group_id, prompt, event.folder)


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
