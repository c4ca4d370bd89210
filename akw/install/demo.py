"""`akw demo`: the whole loop, once, through the real hook command and in a scratch data folder."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from akw import hosts
from akw.base import installation
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.journal import hook_errors
from akw.review import inbox, inbox_rules
from akw.review.decision import Placement
from akw.vault import tiers
from akw.workspace import Workspace, person_actor

QUERY = "why do workers crash after a deploy"

_HOST = "claude"  # The demo sends payloads in this host's form.
_ASKED = "Workers crash right after every deploy. The queue is at redis://shop:not-a-real-password@cache:6379."
_ANSWER = "They crash because each worker opens its connection pool before the fork. I moved it into `post_fork`."
_SAID = "No, never run npm install here, we use pnpm."
_UNWANTED = "npm install"
_FAILING = "python report.py"
_ERROR = "ModuleNotFoundError: No module named 'yaml'"
_FIX = "pip install pyyaml"


@dataclass(frozen=True)
class Demo:
    """What akw made of two conversations."""

    draft_path: str
    draft: str
    query: str
    hits: str
    briefing: str
    handoff: str
    said: str
    """What the user taught in passing."""
    offered: list[str]
    """What the inbox made of that."""
    refusal: list[str]
    """What the next agent was told when it went against it."""
    error_note: list[str]
    """An error that came back, and what the agent was told of it."""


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
            raise _failure(f"`akw {arguments[0]}` said: {cause.rstrip('.')}")
        return ran.stdout

    def hook(self, session: str, event: str, **fields: object) -> dict[str, str]:
        """Send an event, and return what the hook tells the host."""
        payload = {"session_id": session, "cwd": self.project, "hook_event_name": event, **fields}
        answer = self.akw("hook", _HOST, stdin=json.dumps(payload))
        return dict(json.loads(answer)["hookSpecificOutput"]) if answer else {}

    def shell(self, session: str, event: str, command: str, **fields: object) -> dict[str, str]:
        """Send an event about a shell command of the agent's."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": os.urandom(8).hex()}
        return self.hook(session, event, **call, **fields)


def run() -> Demo:
    """Teach and debug on Monday, approve the lesson, and meet both again on Tuesday. Nothing is left behind.

    Raises `Unavailable` if a step does not do its job, which makes this the installer's self-check too.
    """
    with tempfile.TemporaryDirectory(prefix="akw-demo-") as scratch:
        stage = _Stage(os.path.realpath(scratch))
        stage.akw("init")
        _monday(stage)
        vault = Path(stage.locations.vault)
        (draft,) = (vault / tiers.SESSIONS).rglob("*.md")
        hits = stage.akw("search", QUERY)
        _require(draft.name in hits, "a search did not find the conversation")
        offered = _approve(stage)
        stage.akw("plan", "create", "--title", "Safe deploys", "--description", "No job is lost in a deploy.")
        briefing = stage.hook("tuesday", "SessionStart", source="startup").get("additionalContext", "")
        _require(_UNWANTED in briefing, "the briefing lacks what was approved")
        return Demo(
            draft_path=draft.relative_to(vault).as_posix(),
            draft=draft.read_text("utf-8"),
            query=QUERY,
            hits=hits,
            briefing=briefing,
            handoff=stage.akw("handoff"),
            said=_SAID,
            offered=offered,
            refusal=_try_anyway(stage),
            error_note=_meet_the_error_again(stage),
        )


def _monday(stage: _Stage) -> None:
    stage.hook("monday", "UserPromptSubmit", prompt_id="1", prompt=_ASKED)
    stage.shell("monday", "PostToolUseFailure", _FAILING, prompt_id="1", error=f"Exit code 1\n{_ERROR}")
    for command in (_FIX, _FAILING, _UNWANTED):
        stage.shell("monday", "PostToolUse", command, prompt_id="1")
    stage.hook("monday", "Stop", prompt_id="1", last_assistant_message=_ANSWER)
    stage.hook("monday", "UserPromptSubmit", prompt_id="2", prompt=_SAID)
    stage.hook("monday", "Stop", prompt_id="2", last_assistant_message="Understood. I will use pnpm.")
    stage.hook("monday", "SessionEnd", reason="prompt_input_exit")


def _approve(stage: _Stage) -> list[str]:
    """Accept the lesson with its offered rule, as one key does in `akw review`. Returns what was on show."""
    with Workspace(stage.locations, actor=person_actor(), folder=stage.project) as space:
        for waiting in inbox.items(space):
            item = inbox_rules.with_rule(space, waiting)
            if item.offer:
                inbox.accept(space, item, inbox.version(space, item), Placement(rule=item.offer.triggers))
                return [item.title, f"Offered rule: it {item.offer.triggers.describe()}."]
    raise _failure("the lesson did not reach the inbox")


def _try_anyway(stage: _Stage) -> list[str]:
    refusal = stage.shell("tuesday", "PreToolUse", _UNWANTED).get("permissionDecisionReason", "")
    _require(bool(refusal), "the rule did not stop a command")
    return [f"$ {_UNWANTED}", *_without_tags(refusal)[:1]]


def _meet_the_error_again(stage: _Stage) -> list[str]:
    answer = stage.shell("tuesday", "PostToolUseFailure", _FAILING, error=f"Exit code 1\n{_ERROR}")
    note = " ".join(_without_tags(answer.get("additionalContext", "")))
    advice = re.search(r"(What worked.*?:) > (.*?) See ", note)
    if advice is None:
        raise _failure("an error that came back got no note")
    return [_ERROR, f"{advice[1]} {advice[2]}"]


def _without_tags(message: str) -> list[str]:
    return [line for line in message.splitlines() if not line.startswith("<")]


def _require(is_so: bool, otherwise: str) -> None:
    if not is_so:
        raise _failure(otherwise)


def _failure(cause: str) -> Unavailable:
    return Unavailable(f"The demo failed: {cause}.", hint="Run `akw demo` to try again, or install akw anew.")


def _plain_environment() -> dict[str, str]:
    """The caller's environment, without akw's variables or those that a host sets for its hooks and its shell."""
    prefixes = ("AKW_", *(name.upper() for name in hosts.names_with(hosts.HOOKS)))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    for host in hosts.TABLE:
        for variable in (host.session_variable, host.project_variable, *host.agent_variables):
            environment.pop(variable, None)
    return environment
