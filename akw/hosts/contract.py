"""What a host's module provides."""

from typing import Any, Protocol

from akw.hosts.event import Event


class Host(Protocol):
    LABEL: str
    SESSION_VARIABLE: str
    """Holds the session id in the agent's shell."""
    AGENT_VARIABLES: tuple[str, ...]
    """Other variables that mark a shell as the agent's."""
    APPROVAL: str
    """What the person must do before the host runs new hooks, if anything."""
    SANDBOX_HINT: str
    """How to let the agent's shell write to `{data}`, if it cannot by default."""

    def folder(self) -> str:
        """The host's configuration folder. It exists where the host is in use."""

    def hooks_file(self) -> str:
        """The file in which the host looks for akw's hooks."""

    def personas_folder(self) -> str:
        """Where the host looks for personas."""

    def parse(self, payload: dict[str, Any]) -> Event | None:
        """The event in a hook payload, or None for one that akw has no use for."""

    def answer(self, payload: dict[str, Any], context: str, notice: str = "") -> str:
        """The hook output that hands `context` to the model, and shows `notice` to the person."""
