"""What a tool call does, in the same form for every host. Rules are matched against it."""

BEFORE = ("PreToolUse", "BeforeTool")
"""The names that hosts give the event before a tool call."""
AFTER = ("PostToolUse", "PostToolUseFailure", "AfterTool")
RULE_TAG = "<akw-rule>"
"""How everything opens that a rule says to the model."""
REFUSAL_MARK = "this call, so it did not run"
"""Words that every refusal by a rule has, and no note. They show that a transcript's new rows are worth reading."""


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


def is_refusal(error: str) -> bool:
    """Whether a call's error is a rule's refusal. A host may put a few words of its own before that."""
    return error.partition("\n")[0].endswith(RULE_TAG)


def patch_writes(patch: str) -> dict[str, str]:
    """The new text in each file of a patch, in the format that Codex and OpenCode share.

    A file that is deleted or moved away has none.
    """
    changes: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in patch.split("\n"):
        heading, _, path = line.strip().partition(": ")
        if line.startswith(("+", "-")):
            lines.append(line)
        elif heading in ("*** Add File", "*** Update File", "*** Delete File", "*** Move to") and path:
            lines = changes.setdefault(path.strip(), [])
    return {path: added(_signed(lines, "-"), _signed(lines, "+")) for path, lines in changes.items()}


def _signed(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(sign))
