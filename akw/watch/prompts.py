"""What `akw watch` does for a prompt's hook: it keeps the rules current, and recalls, if it can before it is asked."""

import time
from typing import NamedTuple

from akw import hosts
from akw.briefing import recall, request
from akw.capture import privacy
from akw.current_project import Scope, project_here
from akw.hosts import payloads
from akw.hosts.event import OPENERS
from akw.rules import cache
from akw.watch.resident import Resident
from akw.workspace import Workspace, agent_actor

_FRESH_FOR = 2  # Seconds. The hook asks within a fraction of that, or never.
_JOURNAL_WAIT = 0.4  # Seconds. Pointers that came after the hook had left would count as given.
# Between them, these load the code and the word lists that a first prompt would wait for.
_REHEARSED = ("why did the `build_cache` job that we changed yesterday fail on v2.1?", "wo liegt die Größe der Ablage")


class _Question(NamedTuple):
    """All that the pointers depend on, beside the pages."""

    session_id: str
    prompt: str
    folder: str
    project: Scope


class Prompts:
    """Serves the hooks of every session."""

    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._foreseen: dict[_Question, tuple[float, list[recall.Pointer]]] = {}
        self._rules_revision = 0

    def rehearse(self, space: Workspace) -> None:
        if space.settings.recall:
            for prompt in _REHEARSED:
                recall.find(space, prompt)

    def refresh_rules(self, space: Workspace) -> None:
        """Take in every edit to a curated page, so that the hook need not look at each of them."""
        found = self._resident.follower.current()
        if found.revision != self._rules_revision and space.settings.rules:
            cache.current(space.locations, thorough=True, scanned=found).close()
            self._rules_revision = found.revision

    def foresee(self, host_name: str, data: bytes) -> None:
        """Find the pointers that the hook with this payload is about to ask for. Nothing is stored."""
        self._foreseen = {question: kept for question, kept in self._foreseen.items() if _is_fresh(kept[0])}
        if not data or hosts.is_disabled():
            return
        event = hosts.load_hooks(host_name).parse(payloads.load(data))
        if event is None or not event.entries or event.entries[0].kind not in OPENERS:
            return
        with self._workspace(event.agent, event.group_id, event.folder) as space:
            if space.settings.recall:
                privacy.scrub(event)
                prompt = request.in_entries(event.entries)
                pointers = recall.find(space, prompt, in_a_hurry=True)
                self._foreseen[_question(space, prompt)] = (time.monotonic(), pointers)

    def recall(self, host_name: str, session_id: str, prompt: str, folder: str) -> str:
        """The pointers to add to a session's prompt."""
        with self._workspace(host_name, session_id, folder) as space:
            found_at, pointers = self._foreseen.pop(_question(space, prompt), (None, []))
            if found_at is None or not _is_fresh(found_at):
                pointers = recall.find(space, prompt, in_a_hurry=True)
            return recall.give(space, pointers, in_session=True).text

    def _workspace(self, host_name: str, session_id: str, folder: str) -> Workspace:
        space = self._resident.workspace(folder, agent_actor(host_name, session_id))
        space.wait = _JOURNAL_WAIT
        return space


def _question(space: Workspace, prompt: str) -> _Question:
    return _Question(space.actor.group_id or "", prompt, space.folder, project_here(space))


def _is_fresh(found_at: float) -> bool:
    return time.monotonic() - found_at < _FRESH_FOR
