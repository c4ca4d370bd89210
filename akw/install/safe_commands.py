"""The commands that a host may run without asking, and the options that it must still ask about.

A hook loads this, so it imports nothing.
"""

READING = (
    *("search", "errors", "lessons", "rules", "recall", "context", "guide", "status", "groups", "links", "lint"),
    *(f"group {verb}" for verb in ("status", "list", "turns")),
    *(f"plan {verb}" for verb in ("list", "get", "summary")),
    *(f"task {verb}" for verb in ("list", "get", "next")),
    *(f"ledger {verb}" for verb in ("status", "list", "log", "validate", "export")),
    *("handoff", "blackboard show", "runbook list", "runbook next", "runbook status"),
    *("memory read", "memory ls", "memory history", "project ls", "source list"),
    *("skill list", "skill search", "skill show", "agent list", "agent search", "agent show"),
    # The same commands by their other verbs. One that has an option to ask about is pre-approved by its own name only.
    *(f"{group} ls" for group in ("group", "plan", "task", "ledger", "runbook", "source", "skill", "agent")),
    *("memory list", "project list", "plan show", "task show", "memory show", "memory get", "skill get", "agent get"),
)
WRITING = (
    *("group summary", "plan create", "plan update"),
    *(f"task {verb}" for verb in ("create", "update", "claim", "done", "release")),
    *("ledger init", "ledger add", "blackboard write", "memory create", "remember"),
    *(f"runbook {verb}" for verb in ("done", "skip", "fail")),
)
"""Run from inside the vault, these write as the curator."""

AGENT_SAFE = (*READING, *WRITING, "propose")  # A proposal is the same whoever files it.

WITHDRAWN = ("runbook check", "runbook graph", "runbook start")
"""Earlier releases pre-approved these. Their argument can name any file, which no rule can tell from a skill's name."""

AS_CURATOR = "--as-curator"
_PLAN_FILES = ("--description-file", "--spec-file", "--document-file")

ASKED_OPTIONS = {
    "group summary": ("--content-file",),
    "plan create": _PLAN_FILES,
    "plan update": _PLAN_FILES,
    "task create": ("--description-file",),
    "task update": ("--description-file", "--notes-file", AS_CURATOR),
    "task release": (AS_CURATOR,),
    "ledger validate": ("--file",),
    "handoff": ("-o", "--out"),
    "blackboard show": ("-p", "--path"),
    "blackboard write": ("-p", "--path"),
    "runbook skip": (AS_CURATOR,),
    "memory create": ("--content-file",),
    "remember": (AS_CURATOR,),
    "propose": ("--file",),  # It keeps the file's hash, against which a short secret could be guessed.
}
"""The options that name a file or folder, or that act as the curator. Each is a prefix: `--out` covers `--output`."""
