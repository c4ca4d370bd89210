"""Transcripts in plain text, which Cursor wrote before it changed to JSON lines."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SPEAKER = r"(?m)^(user|assistant|A):[ \t]*\n"
_SPEAKER_BEFORE_TAG = r"(?m)^(user(?=:\s*[<\[])|assistant|A):[ \t]*\n"  # A reply may show YAML with a `user:` key.
_MARKER = r"(?m)^\[(Thinking|Tool call|Tool result)\]"
_INDENTED = r".*(?:\n[ \t].*)*"
_ARGUMENT = r"(?m)^  (\w+)(?:: ?|=)"


def rows(transcript: str) -> list[dict[str, Any]]:
    """The transcript's messages, in the form that they have in JSON lines."""
    speaker = _SPEAKER_BEFORE_TAG if "<user_query>" in transcript else _SPEAKER
    pieces = re.split(speaker, transcript.replace("\r\n", "\n"))
    found = []
    for role, body in zip(pieces[1::2], pieces[2::2], strict=True):
        if role == "user":
            found.append({"role": "user", "content": body})
        else:
            found += _agent_rows(body)
    return found


def _agent_rows(body: str) -> list[dict[str, Any]]:
    """A row for each remark and each call. Thinking and results are left out."""
    pieces = re.split(_MARKER, body)
    markers = pieces[1::2]
    parts = [{"type": "text", "text": pieces[0]}]
    for place, section in enumerate(pieces[2::2]):
        is_call = markers[place] == "Tool call"
        # An argument's later lines are not indented, so only a result shows for sure where a call ends.
        has_result = is_call and markers[place + 1 : place + 2] == ["Tool result"]
        end = len(section) if has_result else _end_of_block(section, is_call=is_call)
        if is_call:
            parts.append(_call(section[:end]))
        parts.append({"type": "text", "text": section[end:]})
    return [{"role": "assistant", "content": [part]} for part in parts]


def _end_of_block(section: str, *, is_call: bool) -> int:
    """Where the lines that belong to a marker end, and the agent's words go on."""
    starts = [argument.start() for argument in re.finditer(_ARGUMENT, section)] if is_call else []
    block = re.compile(_INDENTED).match(section, max(starts, default=0))
    return block.end() if block else 0


def _call(block: str) -> dict[str, Any]:
    name, *pairs = re.split(_ARGUMENT, block)
    arguments: dict[str, str] = {}
    for key, value in zip(pairs[::2], pairs[1::2], strict=True):
        arguments.setdefault(key, value.strip())  # A file's text may look like more arguments.
    return {"type": "tool_use", "name": name.strip(), "input": arguments}
