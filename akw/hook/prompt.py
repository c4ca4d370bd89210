"""What the hook does on a prompt or a pasted plan."""

from __future__ import annotations

import os

from akw.hook import head_start, rules
from akw.hook.call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from akw.hook.own_recall import OwnRecall

_RECALL_TIME = 1.0
_LEAST_TIME = 0.3  # What is left for the search, however long its code took to load.
_WATCH_WAIT = 0.015  # Seconds. It has already had the time that recording took.


def respond(call: Call) -> None:
    """Tell of new rules, give what recall finds, and ask that a lesson in the prompt be proposed."""
    prompt = _worth_recalling(call)
    is_attended = _is_watch_attending(call, _WATCH_WAIT)
    alone = _load_recall(call) if prompt and not is_attended else None
    is_attended = _is_watch_attending(call)  # One that was only busy is still the quicker way.
    rules.refresh(call, thorough=not is_attended, scanned=alone.scan() if alone and not is_attended else None)
    call.close_journal()  # The workspace and the watch open their own.
    nudge = _nudge(call)
    try:
        if prompt:
            call.say(_recall(call, prompt, alone, if_late=nudge))
    finally:  # The nudge has been counted, so it is given even if recall fails.
        call.say(nudge)
        _bring_back_watch(call)


def _worth_recalling(call: Call) -> str:
    """What recall should look for, or "" if it is off or the prompt has no subject."""
    if not call.settings.recall:
        return ""
    from akw.briefing import request

    prompt = request.in_entries(call.event.entries)
    return prompt if request.is_worth_a_search(prompt) else ""


def _load_recall(call: Call) -> OwnRecall:
    from akw.hook.own_recall import OwnRecall

    return OwnRecall(call)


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


def _recall(call: Call, prompt: str, alone: OwnRecall | None, *, if_late: str) -> str:
    """Pointers to the pages that strongly match the prompt. Out of time, the process says `if_late` and ends."""

    def give_up() -> None:  # The prompt is stored by now, so the process can end at any moment.
        try:
            call.say(if_late)
            call.answer()
            _bring_back_watch(call)
        finally:
            os._exit(0)

    cancel = _call_after(max(_RECALL_TIME - (alone.loading_time if alone else 0), _LEAST_TIME), give_up)
    try:
        pointers = _ask_watch(call, prompt)
        return (alone or _load_recall(call)).pointers(prompt) if pointers is None else pointers
    finally:
        cancel()


def _ask_watch(call: Call, prompt: str) -> str | None:
    """The pointers from a running `akw watch`, which has the index open, or None if there is none to ask."""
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
