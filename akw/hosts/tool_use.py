"""What a tool call does, in the same form for every host. Rules are matched against it."""

BEFORE = ("PreToolUse", "BeforeTool")
"""The names that hosts give the event before a tool call."""
AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool")


class ToolUse:
    """A line of shell, or the files that a tool writes or reads. Relative paths start in `folder`.

    `writes` has the text that is new in each file, by path.
    """

    def __init__(
        self, folder: str, *, command: str = "", writes: dict[str, str] | None = None, reads: list[str] | None = None
    ) -> None:
        self.folder = folder
        self.command = command
        self.writes = writes or {}
        self.reads = reads or []


def added(old: str, new: str) -> str:
    """What an edit writes, without the lines that it only repeats to find its place."""
    kept = set(old.splitlines())
    return "\n".join(line for line in new.splitlines() if line not in kept)
