"""When a host's hooks last fired, as far as the sessions that akw still holds can tell."""

from akw import hosts
from akw.base import clock
from akw.doctor.check import OK, WARNING, Check
from akw.hosts import known_profiles, profiles
from akw.journal import sessions
from akw.workspace import Workspace

_RECENT_SESSIONS = 300


def check(space: Workspace, name: str, installed: Check) -> Check:
    """Add to a passed check when the chosen profile's hooks last fired, or make it a warning if nothing shows that."""
    captures = sessions.last_captures(space.reader, name, _RECENT_SESSIONS)
    if fired := _last_firing(space, name, captures):
        return Check(installed.name, OK, f"{installed.detail}; last fired {fired}")
    setup = hosts.load_setup(name)
    remedy = setup.APPROVAL or f"Start a new conversation in {hosts.named(name).label}."
    where = f" in {setup.folder()}" if profiles.current(name).value else ""
    if captures:
        lack = "no recent session is known to come from this profile."
    else:
        lack = "akw has no session from them: they have never fired, or their sessions were forgotten or ignored."
    return Check(installed.name, WARNING, f"The hooks are installed{where}, but {lack}", remedy)


def _last_firing(space: Workspace, name: str, captures: dict[str, str]) -> str:
    """The time in words, or "". The journal names no profile, so a session counts for the one with its transcript."""
    own = profiles.current(name)
    others = [each for each in known_profiles.present(space.locations, name) if each.real_folder != own.real_folder]
    rivals = [each for each in others if known_profiles.is_connected(space.locations, each)]
    for session_id, at in captures.items():
        is_elsewhere = any(known_profiles.has_session(other, session_id) for other in others)
        if not is_elsewhere and (not rivals or known_profiles.has_session(own, session_id)):
            return clock.local_minute(at)
        if is_elsewhere and known_profiles.has_session(own, session_id):
            return f"{clock.local_minute(at)}, here or in a profile that shares its transcripts"
    return ""
