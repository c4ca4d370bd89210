"""Messages as the model was sent them, which is how transcripts and the command line's databases keep them."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from akw.base import clock
from akw.hosts import json_lines
from akw.hosts.cursor import conversation, messages, tools
from akw.hosts.cursor.conversation import Message
from akw.hosts.cursor.tools import ToolCall
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, REPLY, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import content_of, text
from akw.hosts.tool_calls import UNKNOWN, Result
from akw.hosts.transcript import Session

_SUMMARY_OPENINGS = ("[Previous conversation summary]:", "Your conversation was summarized due to context constraints.")
_TIME_TAG = re.compile(r"<timestamp>([^<]{1,100})</timestamp>")
_SPELT_TIME = re.compile(r"(\w{3})\w* (\d+, \d{4}),? (\d+:\d\d)\s([AP]M)(?: \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\))?")
_WORKSPACE_LINE = re.compile(r"(?m)^Workspace Paths?:\s+(?:- )?(.+)")


def read(session: Session, rows: list[Row]) -> Iterator[Message]:
    results = {text(part, "toolCallId"): (part, row) for row in rows for part in _parts(row, "tool-result")}
    for row in rows:
        if row.get("role") == "user":
            yield from _from_user(row)
        elif row.get("role") == "assistant":
            entries = [Entry(REPLY, messages.reply_in(messages.message_in(row)))]
            for call in _calls(row):
                result = _result(call, *results[call.id]) if call.id in results else Result(UNKNOWN)
                entries += conversation.call_entries(session, call, result)
            yield Message(entries, json_lines.time_of(row.get("timestamp"), ""))
        elif row.get("type") == "turn_ended":
            yield Message(_ending(row))


def is_summary(row: Row) -> bool:
    words = content_of(messages.message_in(row))
    return _options(row).get("isSummary") is True or words.lstrip().startswith(_SUMMARY_OPENINGS)


def stated_folder(rows: list[Row]) -> str:
    """The workspace that the model was told it is in, or ""."""
    for row in rows:
        words = content_of(messages.message_in(row)) if row.get("role") == "user" else ""
        if stated := _WORKSPACE_LINE.search(words.partition("<user_info>")[2].partition("</user_info>")[0]):
            return stated[1].strip()
    return ""


def paths(rows: list[Row]) -> Iterator[str]:
    """The files and folders that tools were given."""
    return (path for row in rows for call in _calls(row) for path in (call.folder, call.path) if path)


def _parts(row: Row, *kinds: str) -> list[Row]:
    return [part for part in mappings(messages.message_in(row), "content") if part.get("type") in kinds]


def _options(row: Row) -> Row:
    return mapping(row.get("providerOptions"), "cursor")


def _calls(row: Row) -> Iterator[ToolCall]:
    for part in _parts(row, "tool_use", "tool-call"):
        name = text(part, "toolName") or text(part, "name")
        yield ToolCall(name, part.get("args") or part.get("input"), text(part, "toolCallId"))


def _from_user(row: Row) -> Iterator[Message]:
    sent = content_of(messages.message_in(row))
    if is_summary(row):
        yield Message([Entry(COMPACTION, sent.removeprefix(_SUMMARY_OPENINGS[0]).strip())])
    elif typed := messages.typed_in(sent):
        at = json_lines.time_of(row.get("timestamp"), "") or _time_in(sent.rpartition(typed)[0])
        yield Message(messages.prompt_entries(typed), at, opens_turn=True)


def _time_in(heading: str) -> str:
    """The time that heads a prompt, such as `Monday, May 4, 2026, 9:00 AM (UTC+2)`, or ""."""
    tag = _TIME_TAG.search(heading)
    spelt = _SPELT_TIME.search(tag[1]) if tag else None
    if not spelt:
        return json_lines.time_of(tag[1], "") if tag else ""
    *fields, sign, hours, minutes = spelt.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    try:
        zone = timezone(-offset if sign == "-" else offset)
        return clock.stamp(datetime.strptime(" ".join(fields), "%b %d, %Y %I:%M %p").replace(tzinfo=zone))
    except (ValueError, OverflowError):
        return ""


def _result(call: ToolCall, part: Row, row: Row) -> Result:
    shown = part.get("result") or content_of({"content": part.get("experimental_content")})
    details = mapping(_options(row), "highLevelToolCallResult")
    output = mapping(details, "output")
    if "rejected" in output:
        return tools.refusal(text(output["rejected"], "reason"))
    if "permissionDenied" in output:
        return tools.refusal("")
    is_marked = details.get("isError") is True or part.get("isError") is True
    has_failed = is_marked or "error" in output or "failure" in output
    return call.failure(shown) if has_failed else call.result(shown)


def _ending(row: Row) -> list[Entry]:
    status = text(row, "status")
    error = text(row, "error")
    if status == "aborted" or error.startswith("User aborted"):
        return [Entry(INTERRUPT, "interrupted")]
    return [Entry(ERROR, error or "unknown")] if status == "error" else []
