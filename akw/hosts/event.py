"""The neutral event that every host's payload becomes."""

from __future__ import annotations

import json

from akw.base import clock

# What an event does to its segment.
START = "start"
COMPACTED = "compacted"
RECORD = "record"
END = "end"

# What an entry holds.
PROMPT = "prompt"
REPLY = "reply"
FILE = "file"
COMMAND = "command"
FAILED_COMMAND = "failed_command"
INTERRUPT = "interrupt"
ERROR = "error"
COMPACTION = "compaction"
SUMMARY = "summary"

FROM_AGENT = "from-agent"
"""The `call_id` of a prompt that an agent handed in itself. Nothing shows that the user said it."""


class Entry:
    """One thing that was said or done in a turn. `call_id` is the host's id for a tool call, if it gives one."""

    __slots__ = ("call_id", "kind", "text")

    def __init__(self, kind: str, text: str, call_id: str = "") -> None:
        self.kind = kind
        self.text = text
        self.call_id = call_id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and self.as_list() == other.as_list()

    def __repr__(self) -> str:
        return f"Entry{tuple(self.as_list())}"

    @property
    def is_from_user(self) -> bool:
        return self.kind == PROMPT and self.call_id != FROM_AGENT

    def with_text(self, text: str) -> Entry:
        return Entry(self.kind, text, self.call_id)

    def as_list(self) -> list[str]:
        """The entry in the form in which it is spooled."""
        return [self.kind, self.text, self.call_id]


class Event:
    """Something that happened in a session. It carries all that storing it needs, so that it can be spooled."""

    def __init__(
        self,
        kind: str,
        agent: str,
        group_id: str,
        *,
        folder: str,
        turn_id: str = "",
        entries: list[Entry] | None = None,
        project: str = "",
        process: str = "",
        attended: bool = True,
        origin: str = "live",
        at: str = "",
        secrets: list[str] | None = None,
    ) -> None:
        self.kind = kind
        self.agent = agent
        self.group_id = group_id
        self.folder = folder
        self.turn_id = turn_id
        self.entries = entries or []
        self.project = project  # A name that overrides the folder's own project.
        self.process = process
        self.attended = attended
        self.origin = origin
        self.at = at or clock.now()
        self.secrets = secrets or []  # The marks of the secrets that were taken out of the entries.

    def as_json(self) -> bytes:
        """The event in the form in which it is spooled."""
        entries = [entry.as_list() for entry in self.entries]
        return json.dumps(vars(self) | {"entries": entries}).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Event:
        """Read a spooled event. Raises ValueError or TypeError if it is damaged."""
        values = {**json.loads(data)}
        values["entries"] = [Entry(*fields) for fields in values.get("entries") or []]
        return cls(**values)
