"""The words of a message, without what Cursor puts around them for the model."""

from __future__ import annotations

import re

from akw.hosts import speakers
from akw.hosts.event import APPROVED_PLAN, Entry
from akw.hosts.payloads import content_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_QUERY_END = "</user_query>"
_QUERY_START = r"(?m)(?:^|(?<=>))[ \t]*<user_query>"
_HOST_BLOCK = r"(?s)\s*<(?!user_query>)(timestamp|rules|\w+_\w+)(?:\s[^<>]*)?>.*?</\1>"
_COMMAND_BODY = r"(?s)--- Cursor Command: ([^\n]{1,200}?)(?:\.md)? ---\n.*?(?:--- End Command ---|\Z)"
_PLAN_APPROVAL = "Implement the plan as specified, it is attached for your reference."
_HARNESS_PROMPTS = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions in response to",
)
_HIDDEN_THINKING = r"(?ms)^\[REDACTED\]$|\A\s*<(think|thinking)>.*?</\1>"


def typed_in(sent: str) -> str:
    """What was typed, out of the message that the model was sent. It is "" for a message that only gives context."""
    start = 0
    while block := re.compile(_HOST_BLOCK).match(sent, start):  # An attached file may hold any tag.
        start = block.end()
    query = re.compile(_QUERY_START).search(sent, start)
    if not query:
        return sent[start:].strip()
    return sent[query.end() :].rsplit(_QUERY_END, 1)[0].strip()


def prompt_entries(typed: str) -> list[Entry]:
    """Who said what in a prompt. One that Cursor wrote itself has no entries."""
    if _QUERY_END in typed and typed.lstrip().startswith("<"):
        typed = typed_in(typed)
    if typed.lstrip().startswith(_HARNESS_PROMPTS):
        return []
    title, approval, _ = typed.partition(_PLAN_APPROVAL)
    if approval and "\n" not in title.strip():  # The button that builds a plan sends its title and these words.
        return [Entry(APPROVED_PLAN, title.strip() or "The attached plan.")]
    if "--- Cursor Command: " in typed:
        typed = re.sub(_COMMAND_BODY, r"/\1", typed)
    return speakers.entries_in(typed.strip())


def reply_in(message: dict[str, Any]) -> str:
    """What the agent said in a message, without its thinking or the mark that stands for that."""
    return re.sub(_HIDDEN_THINKING, "", content_of(message)).strip()


def message_in(row: dict[str, Any]) -> dict[str, Any]:
    """The message in a row of a transcript."""
    message = row.get("message")
    return message if isinstance(message, dict) else row
