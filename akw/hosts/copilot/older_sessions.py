"""The sessions in `history-session-state`: one JSON file with the timeline that was shown, and the model's messages."""

import re
from collections.abc import Iterator

from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import content_of, text

_EVENT_TYPES = {"user": "user.message", "copilot": "assistant.message", "error": "session.error"}
_REPLY = re.compile(r'"type": ?"copilot"')


def recognises(head: str) -> bool:
    """Whether a file starts as one of these. Other programs have timelines too, so that alone does not tell."""
    header = head[:1000]
    has_own_timeline = '"timeline"' in header and ('"sessionId"' in header or _REPLY.search(head) is not None)
    return has_own_timeline or '"chatMessages"' in header


def events(session: Row) -> Iterator[Row]:
    """The session as the events that the host writes today. Only the timeline has times, and is never cut short."""
    yield {"type": "session.start", "timestamp": session.get("startTime"), "data": session}
    timeline = mappings(session, "timeline")
    if any(entry.get("type") == "user" for entry in timeline):
        for entry in timeline:
            for event_type, data in _in_timeline(entry):
                yield {"type": event_type, "id": entry.get("id"), "timestamp": entry.get("timestamp"), "data": data}
    else:
        for message in mappings(session, "chatMessages"):
            yield from ({"type": event_type, "data": data} for event_type, data in _in_message(message))


def _in_timeline(entry: Row) -> Iterator[tuple[str, Row]]:
    kind = text(entry, "type")
    if kind in ("tool_call_requested", "tool_call_completed"):
        yield _start(entry.get("callId"), entry)
        result = mapping(entry, "result")
        if result:
            log = text(result, "log")
            ended = {"success": result.get("type") == "success", "error": {"message": log, "code": result.get("type")}}
            yield "tool.execution_complete", ended | {"toolCallId": entry.get("callId"), "result": {"content": log}}
    else:
        yield _EVENT_TYPES.get(kind, "session.info"), {"content": entry.get("text"), "message": entry.get("text")}


def _in_message(message: Row) -> Iterator[tuple[str, Row]]:
    role = text(message, "role")
    content = content_of(message)
    if role == "tool":
        yield "tool.execution_complete", {"toolCallId": message.get("tool_call_id"), "result": {"content": content}}
    else:
        yield f"{role}.message", {"content": content}
    for call in mappings(message, "tool_calls"):
        yield _start(call.get("id"), mapping(call, "function"))


def _start(call_id: object, call: Row) -> tuple[str, Row]:
    data = {"toolCallId": call_id, "toolName": call.get("name"), "arguments": call.get("arguments")}
    return "tool.execution_start", data
