"""The editor's messages, which it calls bubbles. One holds a prompt, some of a reply, or a call with its result."""

from collections.abc import Iterable, Iterator

from akw.hosts import json_lines
from akw.hosts.cursor import conversation, folders, messages, tools
from akw.hosts.cursor.conversation import Message
from akw.hosts.cursor.tools import ToolCall
from akw.hosts.event import ERROR, REPLY, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import text
from akw.hosts.tool_calls import INTERRUPTED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.transcript import Session

_FROM_USER = (1, "1", "user")


def read(session: Session, bubbles: Iterable[Row]) -> Iterator[Message]:
    """The messages. A session that has no folder yet takes the first that a bubble names."""
    for bubble in bubbles:
        session.folder = session.folder or _folder(bubble)
        words = text(bubble, "text") or text(bubble, "rawText")
        if bubble.get("type") in _FROM_USER:
            typed = words or _plain(mapping(tools.fields(bubble.get("richText")), "root"))
            entries = [] if bubble.get("isSimulatedMsg") else messages.prompt_entries(typed)
            yield Message(entries, time_of(bubble), opens_turn=True)
        else:
            reply = Entry(REPLY, "" if bubble.get("isThought") else words.strip())
            error = Entry(ERROR, text(bubble.get("errorDetails"), "message"))
            yield Message([reply, *_call_entries(session, mapping(bubble, "toolFormerData")), error], time_of(bubble))


def time_of(bubble: Row) -> str:
    """A bubble's time, or "" in the versions that kept none."""
    timing = mapping(bubble, "timingInfo")
    given = bubble.get("createdAt") or bubble.get("timestamp") or timing.get("clientRpcSendTime")
    return json_lines.time_of(given, "")


def _folder(bubble: Row) -> str:
    addresses = bubble.get("workspaceUris")
    if isinstance(addresses, list) and addresses:
        return folders.from_address(addresses[0])
    stated = text(bubble, "workspaceProjectDir")
    is_cursors_own = "/.cursor/projects/" in stated.replace("\\", "/")
    return folders.of_project(stated, []) if is_cursors_own else stated


def _plain(node: Row) -> str:
    """The text in a tree of the editor's rich text."""
    if node.get("type") == "linebreak":
        return "\n"
    inside = text(node, "text") + "".join(map(_plain, mappings(node, "children")))
    return f"{inside}\n" if node.get("type") == "paragraph" else inside


def _call_entries(session: Session, state: Row) -> list[Entry]:
    if not text(state, "name"):
        return []
    arguments = tools.fields(state.get("rawArgs")) | tools.fields(state.get("params"))
    call = ToolCall(text(state, "name"), arguments or state.get("rawArgs"), text(state, "toolCallId"))
    return conversation.call_entries(session, call, _result(call, state))


def _result(call: ToolCall, state: Row) -> Result:
    returned = tools.fields(state.get("result"))
    shown = mapping(state, "additionalData")
    statuses = (state.get("status"), shown.get("status"))
    if state.get("userDecision") == "rejected" or returned.get("rejected") is True or "rejected" in statuses:
        return tools.refusal(text(shown.get("reviewData"), "finalFeedbackText"))
    if "cancelled" in statuses or text(returned, "endedReason").endswith("ABORTED"):
        return Result(INTERRUPTED)
    if "error" in statuses:
        error = text(tools.fields(state.get("error")), "modelVisibleErrorMessage") or state.get("error")
        return call.failure(returned or error or state.get("result"))
    result = call.result(state.get("result"))
    # An exit code of 0 is often left out.
    has_ended_well = "success" in statuses or returned.get("notInterrupted") is True
    if result.outcome == UNKNOWN and has_ended_well and not returned.get("isRunningInBackground"):
        return Result(SUCCEEDED, result.output)
    return result
