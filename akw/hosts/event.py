"""The neutral event that every host's payload becomes."""

from __future__ import annotations

import json

from akw.base import clock

# What an event does to its segment.
START = "start"
COMPACTED = "compacted"
RECORD = "record"
END = "end"
SUBAGENT_START = "subagent_start"
"""It stores nothing. The subagent is only to be told the guidance."""

# An entry's kind says who spoke. These are the person's words.
PROMPT = "prompt"
ANSWER = "answer"
"""To the question in the entry before it."""
REASON = "reason"
"""For refusing the tool call or plan that has the same `call_id`."""
BY_USER = (PROMPT, ANSWER, REASON)

# The agent's words.
REPLY = "reply"
QUESTION = "question"
PLAN = "plan"
APPROVED_PLAN = "approved_plan"
COMPACTION = "compaction"
SUMMARY = "summary"
PLANS = (PLAN, APPROVED_PLAN)

# Another agent's words.
PEER = "peer"

# From the host, or from an app around it.
ATTACHED = "attached"
"""Text that came with a prompt, and is not known to be the person's own."""
APP = "app"
"""An app put its preamble before the prompt. The text is only the name of its tag."""
INTERRUPT = "interrupt"
ERROR = "error"
UNDONE = "undone"
"""The turn was rolled back."""

# What tools did. A command's kind says how it ended.
COMMAND = "command"
FAILED_COMMAND = "failed_command"
REFUSED_COMMAND = "refused_command"
INTERRUPTED_COMMAND = "interrupted_command"
UNKNOWN_COMMAND = "unknown_command"
COMMANDS = (COMMAND, FAILED_COMMAND, REFUSED_COMMAND, INTERRUPTED_COMMAND, UNKNOWN_COMMAND)
ERROR_LINES = "error_lines"
"""The few lines that name the error of the command with the same `call_id`."""
EXIT_CODE = "exit_code"
"""That command's exit code, if it is known and is not 0."""
OF_AN_ERROR = (ERROR_LINES, EXIT_CODE)
FILE = "file"
REFUSED_FILE = "refused_file"
COMMIT = "commit"
"""Its subject, after its id where that is known."""
PULL_REQUEST = "pull_request"
"""Its address, before its title where that is known."""

OPENERS = (PROMPT, APPROVED_PLAN, PEER, ATTACHED)
"""What a turn can start with."""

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
        return self.kind in BY_USER and self.call_id != FROM_AGENT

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
        title: str = "",
        transcript: str = "",
    ) -> None:
        self.kind = kind
        self.agent = agent
        self.group_id = group_id
        self.folder = folder
        self.turn_id = turn_id
        self.entries = entries or []
        self.project = project  # A name that overrides the folder's own project.
        self.process = process
        self.attended = attended  # False in a run that a script started.
        self.origin = origin
        self.at = at or clock.now()
        self.secrets = secrets or []  # The marks of the secrets that were taken out of the entries.
        self.title = title  # The name that the person or the host has given the session, if this event tells it.
        self.transcript = transcript  # The path of the host's transcript, whose tail holds what no hook carries.

    def as_json(self) -> bytes:
        """The event in the form in which it is spooled."""
        entries = [entry.as_list() for entry in self.entries]
        return json.dumps(vars(self) | {"entries": entries}).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Event:
        """Read a spooled event, without a later release's keys. Raises ValueError or TypeError if it is damaged."""
        known = vars(cls("", "", "", folder=""))
        values = {key: value for key, value in {**json.loads(data)}.items() if key in known}
        values["entries"] = [Entry(*fields) for fields in values.get("entries") or []]
        return cls(**values)
