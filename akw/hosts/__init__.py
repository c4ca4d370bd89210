"""The programs that run agents. Each is one module that turns its hook payloads into neutral events."""

from __future__ import annotations

import os

from akw.base.errors import Invalid

TYPE_CHECKING = False  # Importing typing would cost a hook a sixth of its time.
if TYPE_CHECKING:
    from akw.hosts.contract import Host

NAMES = ("claude", "codex", "gemini", "opencode")


def load(name: str) -> Host:
    if name not in NAMES:
        raise Invalid(f"There is no host named {name!r}.", hint=f"The hosts are {', '.join(NAMES)}.")
    host: Host = __import__(f"akw.hosts.{name}.hooks", fromlist=["parse"])
    return host


def calling_agent() -> tuple[str, str] | None:
    """The host whose agent runs this process, with its session id if it tells; None for a person's shell."""
    found = [
        (name, os.environ.get(host.SESSION_VARIABLE, ""))
        for name in NAMES
        if any(map(os.environ.get, ((host := load(name)).SESSION_VARIABLE, *host.AGENT_VARIABLES)))
    ]
    return next((agent for agent in found if agent[1]), found[0] if found else None)
