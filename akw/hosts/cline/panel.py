"""What the chat panel of Cline's editor extension showed, from `ui_messages.json`."""

from collections.abc import Iterator

from akw.hosts import json_lines
from akw.hosts.json_lines import Row
from akw.hosts.payloads import text

_EDITS = ("editedExistingFile", "newFileCreated", "fileDeleted")
_CHANGES_FLAG = "HAS_CHANGES"
_APPROVAL_FLAG = "REQ_APP"


def is_request(item: Row) -> bool:
    return item.get("say") == "api_req_started"


def with_times(record: list[Row], shown: list[Row]) -> Iterator[Row]:
    """The model's record, with the panel's time for each message that has none.

    An item of the panel names the message before it. In older versions, requests and user messages go pair by pair.
    """
    times = {
        item["conversationHistoryIndex"] + 1: item.get("ts")
        for item in shown
        if isinstance(item.get("conversationHistoryIndex"), int) and not text(item, "ask").startswith("resume")
    }
    if not times:
        places = [place for place, message in enumerate(record) if message.get("role") == "user"]
        times = dict(zip(places, (item.get("ts") for item in shown if is_request(item)), strict=False))
    for place, message in enumerate(record):
        yield message if message.get("ts") else message | {"ts": times.get(place)}


def as_record(shown: list[Row]) -> Iterator[Row]:
    """The panel's items in the form of the model's record. They do not tell how a command ended."""
    is_answer_due = False
    for place, item in enumerate(shown):
        kind = text(item, "say") or text(item, "ask")
        said = text(item, "text")
        fields = json_lines.parse(said) or {}
        user = {"role": "user", "ts": item.get("ts")}
        agent = {"role": "assistant", "ts": item.get("ts")}
        if kind == "task" or (kind == "text" and not place):
            yield user | {"content": f"<task>\n{said}\n</task>"}
        elif kind == "user_feedback":
            tag = "answer" if is_answer_due else "user_message"
            yield user | {"content": f"<{tag}>\n{said}\n</{tag}>"}
            is_answer_due = False
        elif kind in ("text", "completion_result"):
            yield agent | {"content": said.removesuffix(_CHANGES_FLAG)}
        elif kind in ("plan_mode_respond", "plan_mode_response"):
            yield agent | {"content": text(fields, "response") if fields else said}
        elif kind == "followup":
            yield agent | _call("ask_followup_question", question=text(fields, "question") if fields else said)
            is_answer_due = not text(fields, "selected")
            if not is_answer_due:
                yield user | {"content": f"<answer>\n{fields['selected']}\n</answer>"}
        elif kind == "command":
            yield agent | _call("execute_command", command=said.removesuffix(_APPROVAL_FLAG))
            yield user | _result(f"Command executed.\nOutput:\n{_output_after(shown, place)}")
        elif kind == "tool" and fields.get("tool") in _EDITS:
            yield agent | _call("write_to_file", path=text(fields, "path"))
            yield user | _result("Saved.")


def _output_after(shown: list[Row], place: int) -> str:
    pieces = []
    for later in range(place + 1, len(shown)):
        item = shown[later]
        if "command" in (item.get("say"), item.get("ask")) or is_request(item):
            break
        if "command_output" in (item.get("say"), item.get("ask")):
            pieces.append(text(item, "text"))
    return "\n".join(pieces)


def _call(tool: str, **arguments: str) -> Row:
    return {"content": [{"type": "tool_use", "name": tool, "input": arguments}]}


def _result(output: str) -> Row:
    return {"content": [{"type": "tool_result", "content": output}]}
