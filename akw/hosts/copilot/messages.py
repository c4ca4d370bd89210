"""The words in Copilot CLI's messages, without what the host adds to them."""

import re

from akw.hosts import speakers
from akw.hosts.event import PROMPT, Entry
from akw.hosts.payloads import content_of, keyword, text

_PLAN_MODE = "[[PLAN]]"
_REQUEST_LABEL = "\n\nMy request: "
_SKILL_OPENING = 'The user explicitly invoked the "'
_SKILL_ARGUMENTS = "\nARGUMENTS: "
_HARNESS_PROMPTS = ("You have not yet marked the task as complete", "<skill-context")
_ADDED_BLOCK = r"(?s)<(reminder|current_datetime|tagged_files|mode_changed_notice)>.*?</\1>"


def prompt_entries(prompt: str) -> list[Entry]:
    """Who said what in a message in the user's role. One that the harness made has no entries."""
    if "</" in prompt:
        prompt = re.sub(_ADDED_BLOCK, "", prompt)
    prompt = prompt.strip()
    if prompt.startswith(_PLAN_MODE):
        prompt = prompt.removeprefix(_PLAN_MODE).split(_REQUEST_LABEL, 1)[-1].strip()
    if prompt.startswith(_SKILL_OPENING):
        return [Entry(PROMPT, _skill_command(prompt))]
    return [] if prompt.startswith(_HARNESS_PROMPTS) else speakers.entries_in(prompt)


def reply_in(event: dict[str, object]) -> str:
    """What the agent says in an event of a session's log. Under autopilot, its last words are a task's summary."""
    if keyword(event) == "session.task_complete":
        return text(event.get("data"), "summary").strip()
    return content_of(event.get("data")).strip() if keyword(event) == "assistant.message" else ""


def is_from_subagent(event: dict[str, object]) -> bool:
    """Whether an event in a session's log is a subagent's. Older versions name only the call that started it."""
    data = event.get("data")
    return bool(event.get("agentId") or (isinstance(data, dict) and data.get("parentToolCallId")))


def _skill_command(expanded: str) -> str:
    """What the person typed to call a skill. Hooks get the skill's body, with the arguments below it."""
    command = expanded.removeprefix(_SKILL_OPENING).partition('"')[0]
    _, has_arguments, arguments = expanded.rpartition("</skill-context>")[0].rpartition(_SKILL_ARGUMENTS)
    return f"{command} {arguments.strip()}" if has_arguments else command
