"""Codex's rollouts, in three generations.

Current ones list completed items. Earlier ones have `user_message` and `agent_message` events. The first have only the
rows that went to the model, where harness text also has the user's role. Later generations keep those rows too, so
they count only in a file that has nothing better.
"""

import os
import re
import shlex
from collections.abc import Iterator

from akw.hosts import json_lines, transcript
from akw.hosts.codex import hooks
from akw.hosts.event import COMMAND, ERROR, FAILED_COMMAND, FILE, INTERRUPT, PROMPT, REPLY, Entry
from akw.hosts.json_lines import Row, Skip, listed, mapping
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import Session, Step

_HARNESS = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|permissions|turn_aborted|user_shell_command|user_action|skill)\b"
    r"|# AGENTS\.md instructions)"
)


def places() -> list[str]:
    return [os.path.join(hooks.folder(), name) for name in ("sessions", "archived_sessions")]


def recognises(path: str, head: str) -> bool:
    marks = r'"type": ?"(?:session_meta|response_item|event_msg)"|"record_type": ?"state"'
    return ".jsonl" in path.lower() and (
        os.path.basename(path).startswith("rollout-") or re.search(marks, head[:400]) is not None
    )


def read(path: str, skip: Skip) -> Iterator[Step]:
    name = re.split(r"(?i)\.jsonl", os.path.basename(path))[0]
    session, at = Session("codex", name[-36:]), json_lines.modified(path)
    has_events = any(_is_prompt_event(row) for row in json_lines.json_lines(path, lambda _: None))
    has_items = has_meta = False
    turn_id = last_reply = family = ""
    steps_seen = 0
    for number, row in enumerate(json_lines.json_lines(path, skip)):
        at, payload = json_lines.time_of(row.get("timestamp"), at), mapping(row, "payload") or row
        if not has_meta and (keyword(row) == "session_meta" or (number == 0 and "type" not in row)):
            if payload.get("thread_source") == "subagent" or "subagent" in mapping(payload, "source"):
                return
            session.id, session.folder, has_meta = text(payload, "id") or session.id, text(payload, "cwd"), True
            session.branch = text(payload.get("git"), "branch")
        elif keyword(row) == "session_meta":
            family = text(payload, "id")
        session.folder = session.folder or text(payload, "cwd") or _stated_folder(payload)
        if keyword(row) == "event_msg":
            if keyword(payload) in ("task_started", "turn_started", "item_completed"):
                turn_id = text(payload, "turn_id")
            has_items = has_items or keyword(payload.get("item")) == "usermessage"
            found = _event(payload, has_items, last_reply)
        else:
            found = _model_row(payload, session.folder, has_events) if not has_items else iter(())
        for entry in found:
            if entry.kind in (PROMPT, REPLY):
                last_reply = entry.text if entry.kind == REPLY else ""
            starts = turn_id or (f"row-{number}" if entry.kind == PROMPT else "")
            # An older fork copies its parent's rows under new times, so a copy is known by its family and place.
            place = f"{family or session.id} {(steps_seen := steps_seen + 1)}"
            yield Step(session, entry.kind, entry.text, at, starts, entry.call_id, place)


def _is_prompt_event(row: Row) -> bool:
    payload = mapping(row, "payload")
    return keyword(payload) == "user_message" or keyword(payload.get("item")) == "usermessage"


def _event(payload: Row, has_items: bool, last_reply: str) -> Iterator[Entry]:
    kind = keyword(payload)
    if kind == "item_completed":
        yield from _item(mapping(payload, "item"))
    elif kind == "user_message" and not has_items and not _HARNESS.match(said := text(payload, "message")):
        yield Entry(PROMPT, hooks.human_text(said))
    elif kind == "agent_message" and not has_items:
        yield Entry(REPLY, text(payload, "message"))
    elif kind == "turn_aborted":
        yield Entry(INTERRUPT, "interrupted")
    elif kind in ("task_complete", "turn_complete"):
        yield Entry(ERROR, text(payload.get("error"), "message"))
        if not last_reply:
            yield Entry(REPLY, text(payload, "last_agent_message"))


def _item(item: Row) -> Iterator[Entry]:
    kind, call_id = keyword(item), text(item, "id")
    if kind == "usermessage":
        yield Entry(PROMPT, hooks.human_text(_text_of(item)))
    elif kind == "agentmessage":
        yield Entry(REPLY, _text_of(item))
    elif kind == "filechange" and item.get("status") not in ("failed", "declined"):
        yield from (Entry(FILE, path, call_id) for path in mapping(item, "changes"))
    elif kind == "commandexecution" and item.get("source") != "user_shell":
        yield Entry(FAILED_COMMAND if item.get("exit_code") else COMMAND, _command(item.get("command")), call_id)


def _model_row(payload: Row, cwd: str, has_events: bool) -> Iterator[Entry]:
    kind, call_id = keyword(payload), text(payload, "call_id")
    if kind == "message" and not has_events:
        if keyword(payload, "role") == "assistant":
            yield Entry(REPLY, _text_of(payload))
        elif keyword(payload, "role") == "user" and (said := _text_of(payload)):
            yield Entry(PROMPT, hooks.human_text(said))
    elif kind in ("function_call", "local_shell_call", "custom_tool_call"):
        arguments = json_lines.parsed(payload.get("arguments")) or mapping(payload, "action")
        if payload.get("name") == "apply_patch":
            yield from hooks.tool_entries(
                "apply_patch", text(payload, "input") or text(arguments, "input"), call_id, cwd
            )
        elif payload.get("name") in (None, "shell", "shell_command", "exec_command", "container.exec"):
            yield from hooks.tool_entries(
                "Bash", _command(arguments.get("command") or arguments.get("cmd")), call_id, cwd
            )
    elif kind == "function_call_output" and re.search(
        r'(?:"exit_code": ?|Exit code: |exited with code )[1-9]', text(payload, "output")
    ):
        yield Entry(transcript.CALL_FAILED, "", call_id)


def _text_of(message: Row) -> str:
    parts = (text(part, "text") for part in listed(message, "content"))
    return "\n\n".join(part for part in parts if part and not _HARNESS.match(part))


def _command(words: object) -> str:
    if not isinstance(words, list):
        return words if isinstance(words, str) else ""
    strings = [str(word) for word in words]
    if len(strings) == 3 and strings[1] in ("-lc", "-c", "-Command"):
        return strings[2]
    return "\n".join(strings) if strings[:1] == ["apply_patch"] else shlex.join(strings)


def _stated_folder(payload: Row) -> str:
    said = " ".join(text(part, "text") for part in listed(payload, "content"))
    match = (
        re.search(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)", said)
        if "<environment_context>" in said
        else None
    )
    return match[1] or match[2] if match else ""
