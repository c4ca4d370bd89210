"""Rules, in the hook. Whatever goes wrong with them is noted, and the session goes on as if there were none."""

from akw.base.errors import Unavailable
from akw.hook.call import Call
from akw.rules import act
from akw.rules.session import Session
from akw.vault.scan import Scan


def refresh(call: Call, *, thorough: bool = True, scanned: Scan | None = None) -> None:
    """Let edits to rules take effect, and announce the rules that a sync has brought."""
    try:
        if call.settings.rules:
            said = act.on_prompt(_session(call), thorough=thorough, scanned=scanned)
            call.say(said.context, said.notice)
    except Exception as error:
        _note_failure(call, error)


def refuse(call: Call) -> bool:
    """Refuse the tool call if a rule says to. Returns whether one did."""
    try:
        use = call.settings.rules and call.host.tool_use(call.payload)
        reason = act.before(_session(call), use) if use else ""
    except Exception as error:
        _note_failure(call, error)
        return False
    if reason:
        call.print(call.host.refuse(reason))
    return bool(reason)


def add_notes(call: Call) -> None:
    """Say the words of the rules that the finished call matched, and of the pages that cite its files."""
    try:
        use = call.settings.rules and call.host.tool_use(call.payload)
        if use:
            said = act.after(_session(call), use)
            call.say(said.context, said.notice)
    except Exception as error:
        _note_failure(call, error)


def _note_failure(call: Call, error: Exception) -> None:
    call.note_failure(Unavailable(f"Rules did not act on {call.name}. {type(error).__name__}: {error}"))


def _session(call: Call) -> Session:
    return Session(call.locations, call.settings, call.event, call.subagent, lambda: call.journal)
