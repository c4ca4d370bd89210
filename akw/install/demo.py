"""`akw demo`: the main job, once, through the real hook command and in a scratch data folder."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from akw import hosts
from akw.base import installation
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.journal import hook_errors
from akw.vault import tiers


class _Turn(NamedTuple):
    prompt: str
    tool_calls: list[tuple[str, dict[str, str]]]
    reply: str


QUERY = "why do workers crash after a deploy"

_HOST = "claude"  # The demo sends payloads in this host's form.
_CONVERSATION = [
    _Turn(
        prompt="Workers crash right after every deploy. The queue is at redis://shop:not-a-real-password@cache:6379.",
        tool_calls=[
            ("Bash", {"command": "kubectl logs deploy/worker --previous"}),
            ("Edit", {"file_path": "worker/pool.py"}),
        ],
        reply="They crash because each worker opens its connection pool before the fork, so all of them share one "
        "socket. I moved the pool into `post_fork` in `worker/pool.py`.",
    ),
    _Turn(
        prompt="Good. From now on, always drain the queue before a deploy.",
        tool_calls=[("Bash", {"command": "make test"})],
        reply="Noted: drain the queue first. The tests pass.",
    ),
]
_PLAN_COMMANDS = [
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
    """What akw made of the conversation."""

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
        self._environment = _plain_environment() | {"AKW_DATA_DIR": self.locations.data}

    def akw(self, *arguments: str, stdin: str = "") -> str:
        """Run a command and return its output. A hook always exits 0, so its failure is looked for in the record."""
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
        return self.akw("hook", _HOST, stdin=json.dumps(payload))


def run() -> Demo:
    """Hold a conversation on Monday, search it, make a plan, and be briefed on Tuesday. Nothing is left behind."""
    with tempfile.TemporaryDirectory(prefix="akw-demo-") as scratch:
        stage = _Stage(os.path.realpath(scratch))
        stage.akw("init")
        _converse(stage, "monday")
        vault = Path(stage.locations.vault)
        (draft,) = (vault / tiers.SESSIONS).rglob("*.md")
        hits = stage.akw("search", QUERY)
        for command in _PLAN_COMMANDS:
            stage.akw(*command)
        handoff = stage.akw("handoff")
        answer = json.loads(stage.hook("tuesday", "SessionStart", source="startup"))
        briefing = answer["hookSpecificOutput"]["additionalContext"]
        return Demo(draft.relative_to(vault).as_posix(), draft.read_text("utf-8"), QUERY, hits, briefing, handoff)


def _converse(stage: _Stage, session: str) -> None:
    stage.hook(session, "SessionStart", source="startup")
    for number, turn in enumerate(_CONVERSATION):
        turn_id = f"turn-{number}"
        stage.hook(session, "UserPromptSubmit", prompt_id=turn_id, prompt=turn.prompt)
        for tool, arguments in turn.tool_calls:
            stage.hook(session, "PostToolUse", prompt_id=turn_id, tool_name=tool, tool_input=arguments)
        stage.hook(session, "Stop", prompt_id=turn_id, last_assistant_message=turn.reply)
    stage.hook(session, "SessionEnd", reason="prompt_input_exit")


def _plain_environment() -> dict[str, str]:
    """The caller's environment, without akw's variables or those that a host sets for its hooks and its shell."""
    prefixes = ("AKW_", *(name.upper() for name in hosts.names_with(hosts.HOOKS)))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    for host in hosts.TABLE:
        for variable in (host.session_variable, host.project_variable, *host.agent_variables):
            environment.pop(variable, None)
    return environment
