"""What the model said in one of its messages, and which tools it called, natively or in XML within its text."""

import re
from typing import NamedTuple

from akw.hosts import json_lines
from akw.hosts.cline import prompts
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, REPLY, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import text

# The tools through which the model speaks: the kind of what it says, and the argument that holds it.
SPEAKING_TOOLS = {
    "attempt_completion": (REPLY, "result"),
    "plan_mode_respond": (REPLY, "response"),
    "plan_mode_response": (REPLY, "response"),
    "act_mode_respond": (REPLY, "response"),
    "submit_and_exit": (REPLY, "summary"),
    "new_task": (COMPACTION, "context"),
    "condense": (COMPACTION, "context"),
    "summarize_task": (COMPACTION, "context"),
}

_XML_TOOLS = "|".join(
    [
        *SPEAKING_TOOLS,
        "execute_command|write_to_file|replace_in_file|apply_patch|new_rule|ask_followup_question|read_file",
        "search_files|list_files|list_code_definition_names|browser_action|inspect_site|web_fetch|web_search",
        "use_mcp_tool|access_mcp_resource|load_mcp_documentation|use_skill|use_subagents|report_bug|focus_chain",
        "generate_explanation",
    ]
)
# A call that was cut short has no end. A tag that prose only names is not followed by another.
_ASIDE_OR_CALL = re.compile(
    r"(?sm)^[ \t]*<(?P<aside>thinking|think|task_progress)>.*?(?:</(?P=aside)>|\Z)"
    rf"|<(?P<tool>{_XML_TOOLS})>(?P<arguments>\s*<.*?)(?:</(?P=tool)>|\Z)"
)
_XML_ARGUMENT = re.compile(r"(?s)<(\w+)>(.*?)(?:</\1>|\Z)")
_CUT_SHORT = re.compile(r"\[Response interrupted by ([^\]]+)\]\s*\Z")
_NO_RESPONSE = "Failure: I did not provide a response."


class Call(NamedTuple):
    tool: str
    arguments: Row
    id: str


def read(message: Row, call_id: str) -> tuple[list[Entry], list[Call]]:
    """A message's entries and its calls. A call with no id of its own gets one that starts with `call_id`."""
    said = "\n\n".join(prompts.texts_of(message))
    if mapping(message, "metadata").get("displayRole") == "error":
        return [Entry(ERROR, said)], []
    cut_short = _CUT_SHORT.search(said)
    cause = cut_short[1] if cut_short else ""
    said, calls = _without_calls(_CUT_SHORT.sub("", said).removesuffix(_NO_RESPONSE), call_id)
    for block in mappings(message, "content"):
        if block.get("type") == "tool_use":
            calls.append(Call(text(block, "name"), _arguments(block), text(block, "id") or f"{call_id}-{len(calls)}"))
    entries = [Entry(REPLY, said)]
    for call in calls:
        if call.tool in SPEAKING_TOOLS:
            kind, argument = SPEAKING_TOOLS[call.tool]
            entries.append(Entry(kind, text(call.arguments, argument)))
    if cause == "user":
        return [*entries, Entry(INTERRUPT, "interrupted")], []
    if cause == "API Error":
        return [*entries, Entry(ERROR, "The model's response was cut short.")], []
    return entries, calls


def _without_calls(said: str, call_id: str) -> tuple[str, list[Call]]:
    """A text's prose and its XML calls. Thinking may quote a call, and a call may quote the tag for thinking."""
    prose = []
    calls: list[Call] = []
    place = 0
    for found in _ASIDE_OR_CALL.finditer(said):
        prose.append(said[place : found.start()].strip())
        place = found.end()
        if found["tool"]:
            arguments = {name: value.strip() for name, value in _XML_ARGUMENT.findall(found["arguments"])}
            calls.append(Call(found["tool"], arguments, f"{call_id}-{len(calls)}"))
    prose.append(said[place:].strip())
    return "\n\n".join(filter(None, prose)), calls


def _arguments(block: Row) -> Row:
    """A native call's arguments. Some models give them as JSON text, or give the only one bare."""
    given = block.get("input")
    if isinstance(given, dict):
        return given
    return json_lines.parse(given) or {"input": given}
