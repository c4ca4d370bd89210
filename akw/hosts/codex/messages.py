"""Who said what in Codex's messages. Its hooks and its rollouts give the same texts."""

import re

from akw.hosts import speakers
from akw.hosts.event import ATTACHED, PEER, PLAN, PROMPT, REPLY, Entry

_HARNESS_TAG = "environment_context|user_instructions|permissions|turn_aborted|user_shell_command|user_action|skill"
_HARNESS_BLOCK = rf"(?s)\s*<({_HARNESS_TAG})\b(?:.*</\1\b[^<>]*>|.*)"
_INSTRUCTIONS = "# AGENTS.md instructions"
_HARNESS_PROMPTS = ("<subagent_notification>", "<hook_prompt")
_APP_HEADINGS = ("# Context from my IDE", "# Files mentioned by the user")
_PLAN_BLOCK = r"(?ms)^[ \t]*<proposed_plan>(.*?)(?:</proposed_plan>|\Z)"


def is_from_harness(message: str) -> bool:
    """Whether a message in the user's role opens with text that Codex wrote for the model."""
    opening = message.lstrip()
    return opening.startswith(_INSTRUCTIONS) or (opening[:1] == "<" and bool(re.match(_HARNESS_BLOCK, opening)))


def without_harness(message: str) -> str:
    """What is left of a message after the text that Codex opened it with."""
    while is_from_harness(message):
        block = re.match(_HARNESS_BLOCK, message)
        message = message[block.end() :].lstrip() if block else ""
    return message


def prompt_entries(prompt: str) -> list[Entry]:
    """Who said what in a message in the user's role. One that the harness made has no entries."""
    if prompt.lstrip().startswith(_HARNESS_PROMPTS):
        return []
    entries = speakers.entries_in(without_harness(prompt))
    return [Entry(ATTACHED, entry.text) if _is_only_context(entry) else entry for entry in entries]


def reply_entries(reply: str) -> list[Entry]:
    """The plans that older versions left inside a reply, and the rest of it."""
    if "<proposed_plan>" not in reply:
        return [Entry(REPLY, reply)]
    plans = [Entry(PLAN, plan.strip()) for plan in re.findall(_PLAN_BLOCK, reply)]
    return [*plans, Entry(REPLY, re.sub(_PLAN_BLOCK, "", reply).strip())]


def peer_entry(message: str) -> Entry:
    """Another agent's message, without the lines that address it."""
    is_addressed = message.startswith("Message Type:")
    return Entry(PEER, message.partition("Payload:")[2].strip() if is_addressed else message)


def _is_only_context(entry: Entry) -> bool:
    """Whether an app's list of files or tabs came with no request under it."""
    return entry.kind == PROMPT and entry.text.lstrip().startswith(_APP_HEADINGS)
