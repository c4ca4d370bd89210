"""`akw forget`: plan what will go, and once a person has agreed, carry it out."""

from dataclasses import dataclass
from typing import Literal

from akw.forget import sessions, text, wipe
from akw.forget.plan import Plan
from akw.workspace import Workspace


@dataclass(frozen=True)
class Target:
    """What is to be forgotten."""

    kind: Literal["session", "project", "text"]
    value: str
    """A session's id or page, a project's name or id, or the text itself."""


def plan(space: Workspace, target: Target) -> Plan:
    """What forgetting the target would remove, rewrite and leave. It changes nothing, and is the curator's."""
    space.actor.require_curator("forget")
    if target.kind == "session":
        planned = sessions.plan_session(space, target.value)
    elif target.kind == "project":
        planned = sessions.plan_project(space, target.value)
    else:
        planned = text.plan_text(space, target.value)
    planned.journal_copies = wipe.journal_copies(space.locations)
    return planned


def carry_out(space: Workspace, target: Target, planned: Plan) -> None:
    """Forget the target for good. `planned` is what `plan` gave for it."""
    if target.kind == "session":
        sessions.forget_sessions(space, planned)
    elif target.kind == "project":
        sessions.forget_sessions(space, planned, project=target.value)
    else:
        text.forget_text(space, target.value)
