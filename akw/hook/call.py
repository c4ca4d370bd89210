"""One run of the hook, as its handlers see it."""

from __future__ import annotations

import sys

from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.hosts import payloads
from akw.hosts.event import ERROR_LINES, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from akw.base.source import Source
    from akw.hosts.contract import Hooks
    from akw.journal.database import Database
    from akw.vault.scan import Scan
    from akw.workspace import Workspace

# Hosts give the end hook as little as one second. Past this wait, the event is spooled.
JOURNAL_WAIT = 0.4


class Call:
    """An event, and the answer to it. Handlers `say` their parts, and `answer` prints them as one."""

    def __init__(self, locations: Locations, host: Hooks, payload: dict[str, Any], event: Event) -> None:
        self.locations = locations
        self.event = event
        self.host = host
        self.payload = payload
        self.name = payloads.text(payload, "hook_event_name")
        self.subagent = payloads.text(payload, "agent_id")
        self._settings: Settings | None = None
        self._journal: Database | None = None
        self._contexts: list[str] = []
        self._notices: list[str] = []

    @property
    def settings(self) -> Settings:
        """They are read on first use, so that a file that cannot be opened does not turn the gate off."""
        self._settings = self._settings or Settings(self.locations.settings)
        return self._settings

    @property
    def journal(self) -> Database:
        """The journal. It stays open after the event is stored, since opening it costs more than most questions."""
        if self._journal is None:
            from akw.journal import database

            self._journal = database.connect(self.locations, wait=JOURNAL_WAIT)
        return self._journal

    @property
    def is_journal_open(self) -> bool:
        return self._journal is not None

    def keep(self, db: Database) -> None:
        self._journal = db

    def close_journal(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None

    def workspace(
        self,
        scanner: Callable[[], Scan] | None = None,
        source_scanner: Callable[[Sequence[Source]], Scan] | None = None,
    ) -> Workspace:
        """The workspace of the agent whose session the event belongs to."""
        from akw.workspace import Stores, Workspace, agent_actor

        actor = agent_actor(self.event.agent, self.event.group_id)
        stores = Stores(self.locations, scanner=scanner, source_scanner=source_scanner)
        return Workspace(self.locations, actor=actor, folder=self.event.folder, stores=stores, wait=JOURNAL_WAIT)

    def error_lines(self) -> list[str]:
        """The lines of the error that the model has just been shown, if there is one."""
        return next((entry.text.split("\n") for entry in self.event.entries if entry.kind == ERROR_LINES), [])

    def say(self, context: str, notice: str = "") -> None:
        """Add `context` for the model and `notice` for the person to the answer."""
        if context:
            self._contexts.append(context)
        if notice:
            self._notices.append(notice)

    def answer(self) -> None:
        """Print what was said, if anything was, in the host's own format."""
        if self._contexts:
            self.print(self.host.answer(self.payload, "\n".join(self._contexts), "\n".join(self._notices)))
            self._contexts.clear()

    def print(self, output: str) -> None:
        sys.stdout.buffer.write(output.encode())
        sys.stdout.flush()

    def note_failure(self, error: BaseException) -> None:
        from akw.journal import hook_errors

        hook_errors.record(self.locations, self.event.agent, error)
