"""`akw demo`: the main job, once, through the real hook command and in a scratch data folder."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from akw.base import installation
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.journal import hook_errors
from akw.vault import tiers

QUERY = "why do workers crash after a deploy"

_CONVERSATION = [
    (
        "Workers crash right after every deploy. The queue is at redis://shop:not-a-real-password@cache:6379.",
        [("Bash", {"command": "kubectl logs deploy/worker --previous"}), ("Edit", {"file_path": "worker/pool.py"})],
        "They crash because each worker opens its connection pool before the fork, so all of them share one socket. "
        "I moved the pool into `post_fork` in `worker/pool.py`.",
    ),
    (
        "Good. From now on, always drain the queue before a deploy.",
        [("Bash", {"command": "make test"})],
        "Noted: drain the queue first. The tests pass.",
    ),
]
_PLAN = [
    (
        "plan",
        "create",
        "--title",
        "Safe deploys",
        "--description",
        "No job is lost in a deploy.",
        "--spec",
        "Drain, deploy, resume.",
    ),
    ("plan", "approve"),
    ("task", "create", "--title", "Add a drain step to the deploy script"),
    ("ledger", "add", "rejected_option", "Retry lost jobs afterwards", "--rationale", "Some jobs charge a card."),
    ("ledger", "lock", "all"),
    ("ledger", "add", "assumption", "The queue drains within a minute"),
]


@dataclass(frozen=True)
class Demo:
    draft_path: str
    draft: str
    query: str
    hits: str
    briefing: str
    handoff: str


class _Stage:
    """A scratch data folder and project, and an environment that knows nothing of the caller's agent."""

    def __init__(self, scratch: str) -> None:
        self.locations = Locations(os.path.join(scratch, "data"))
        self.project = os.path.join(scratch, "shop")
        os.mkdir(self.project)
        foreign = ("AKW_", "CLAUDE", "CODEX", "GEMINI", "OPENCODE")
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self._environment["AKW_DATA_DIR"] = self.locations.data

    def akw(self, *arguments: str, stdin: str = "") -> str:
        command = [*installation.absolute_command(), *arguments]
        ran = subprocess.run(
            command, input=stdin, env=self._environment, cwd=self.project, capture_output=True, encoding="utf-8"
        )
        faults = [failure.error for failure in hook_errors.recent(self.locations)]
        if ran.returncode or faults:
            cause = faults[-1] if faults else ran.stderr.strip()
            raise Unavailable(f"The demo failed at `akw {arguments[0]}`: {cause}", hint="Run `./install.sh` again.")
        return ran.stdout

    def hook(self, session: str, event: str, **fields: object) -> str:
        payload = {"session_id": session, "cwd": self.project, "hook_event_name": event, **fields}
        return self.akw("hook", "claude", stdin=json.dumps(payload))


def run() -> Demo:
    with tempfile.TemporaryDirectory(prefix="akw-demo-") as scratch:
        stage = _Stage(os.path.realpath(scratch))
        stage.akw("init")
        stage.hook("monday", "SessionStart", source="startup")
        for number, (prompt, calls, reply) in enumerate(_CONVERSATION):
            turn = f"turn-{number}"
            stage.hook("monday", "UserPromptSubmit", prompt_id=turn, prompt=prompt)
            for tool, arguments in calls:
                stage.hook("monday", "PostToolUse", prompt_id=turn, tool_name=tool, tool_input=arguments)
            stage.hook("monday", "Stop", prompt_id=turn, last_assistant_message=reply)
        stage.hook("monday", "SessionEnd", reason="prompt_input_exit")
        vault = Path(stage.locations.vault)
        draft = next((vault / tiers.SESSIONS).rglob("*.md"))
        hits = stage.akw("search", QUERY)
        for command in _PLAN:
            stage.akw(*command)
        handoff = stage.akw("handoff")
        answer = json.loads(stage.hook("tuesday", "SessionStart", source="startup"))
        briefing = answer["hookSpecificOutput"]["additionalContext"]
        return Demo(draft.relative_to(vault).as_posix(), draft.read_text("utf-8"), QUERY, hits, briefing, handoff)
