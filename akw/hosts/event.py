"""The neutral event that every host's payload becomes."""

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

Entry = tuple[str, str, str]
"""Kind, text, and the host's id for it, if it has one."""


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
        self.secrets = secrets or []  # The marks of those that were taken out of it.
