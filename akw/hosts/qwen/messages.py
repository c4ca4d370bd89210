"""The words in Qwen Code's messages, without what the host adds to them."""

import re

from akw.hosts import speakers
from akw.hosts.event import Entry

_REFERENCED_FILES = "--- Content from referenced files ---"
_ADDED_BLOCK = r"(?s)<(qwen:[\w-]+|system-reminder)>.*?</\1>"
_FROM_AKW = r"(?s)\[(akw-[a-z]+)\].*?\[/\1\]"  # Older versions put no block around a hook's context.
_MID_TURN_LABEL = "[User message received during tool execution]:"
_OPENING_CONTEXT = "This is the Qwen Code. We are setting up"
_HARNESS_PROMPTS = (_OPENING_CONTEXT, "System: Please continue", "<state_snapshot>")
_AFTER_SUMMARY = "\n\nResume the prior task using the summary above."


def prompt_entries(prompt: str) -> list[Entry]:
    """Who said what in a message in the user's role. Hooks' context and referenced files are dropped."""
    prompt = prompt.partition(_REFERENCED_FILES)[0]
    if "</qwen:" in prompt or "</system-reminder>" in prompt:
        prompt = re.sub(_ADDED_BLOCK, "", prompt)
    if "[/akw-" in prompt:
        prompt = re.sub(_FROM_AKW, "", prompt)
    prompt = prompt.strip().removeprefix(_MID_TURN_LABEL).strip()
    return [] if prompt.startswith(_HARNESS_PROMPTS) else speakers.entries_in(prompt)


def as_parts(content: object) -> list[dict[str, object]]:
    """A message's content as a list of parts. A bare string stands for a part with that text, as in Gemini's API."""
    parts = content if isinstance(content, list) else [content]
    return [part if isinstance(part, dict) else {"text": part} for part in parts]


def is_slash_command(typed: str) -> bool:
    """Whether the person typed a command's name. A prompt may also start with a path."""
    return typed.startswith("/") and re.match(r"/[\w:.-]+(?:\s|\Z)", typed) is not None


def summary(compacted: str) -> str:
    """A compaction summary without the model's working notes before it, and the host's words after it."""
    if compacted.startswith((_OPENING_CONTEXT, "<system-reminder>", "Got it. Thanks for")):
        return ""
    snapshot = compacted.partition(_AFTER_SUMMARY)[0].rpartition("<state_snapshot>")[2]
    return snapshot.partition("</state_snapshot>")[0].strip()
