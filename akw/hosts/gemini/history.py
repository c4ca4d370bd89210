"""Gemini CLI's chats: JSON lines in which a message is written again as it grows, or, before that, one JSON file."""

import hashlib
import os
from collections.abc import Iterable, Iterator

from akw.base import files
from akw.hosts import json_lines, tool_calls
from akw.hosts.contract import TranscriptFiles
from akw.hosts.event import INTERRUPT, REPLY, UNDONE, Entry
from akw.hosts.gemini import hooks, setup, tools
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import REFUSED, SUCCEEDED, Result
from akw.hosts.transcript import BOUNDARY, Session, Step

FILES = TranscriptFiles(suffixes=(".jsonl", ".json"))

_HARNESS_PROMPTS = ("<state_snapshot>", "System: ")
_HASH_LENGTH = 64
_PLAN_FEEDBACK = "Plan rejected. User feedback:"
_PLAN_FOOTER = "\n\nThe plan is stored at:"


def places() -> list[str]:
    root = os.path.join(setup.folder(), "tmp")
    if not os.path.isdir(root):
        return []
    return [os.path.join(root, name, "chats") for name in sorted(os.listdir(root))]


def recognises(path: str, head: str) -> bool:
    header = head[:1000]
    return '"projectHash"' in header and '"sessionId"' in header


def read(path: str, skip: Skip) -> Iterator[Step]:
    return _Chat(path, is_live=False).steps(_rows(path, skip))


def read_rows(rows: Iterable[Row], path: str) -> Iterator[Step]:
    return _Chat(path, is_live=True).steps(rows)


class _Chat:
    """What the rows so far have told about one chat.

    Hooks get no call's id, so nothing could match their entries. With `is_live`, calls that fire a hook are left out.
    """

    def __init__(self, path: str, *, is_live: bool) -> None:
        self._path = path
        self._is_live = is_live
        self._session = Session("gemini", os.path.basename(path).partition(".")[0])
        self._at = json_lines.modified(path)
        self._steps: dict[str, list[Step]] = {}
        self._turn_id = ""
        self._turn_of: dict[str, str] = {}  # By message, for those that no rewind has taken back.
        self._plans: dict[str, str] = {}  # By the name of their file.
        self._plan_edits: set[str] = set()

    def steps(self, rows: Iterable[Row]) -> Iterator[Step]:
        """Read each message as it was last written. Later patches only trim what the model is sent."""
        session = self._session
        for number, row in enumerate(rows):
            if "projectHash" in row:
                if row.get("kind") == "subagent":
                    return
                session.id = text(row, "sessionId") or session.id
                session.folder = _project_folder(self._path, text(row, "projectHash"))
                self._at = json_lines.time_of(row.get("startTime"), self._at)
            session.title = text(row.get("$set", row), "summary") or session.title
            if target := text(row, "$rewindTo"):
                self._steps[f"rewind-{number}"] = self._rewind(target)
            for place, message in enumerate(_messages_in(row)):
                self._note_message(message, text(message, "id") or f"row-{number}-{place}")
        for steps in self._steps.values():
            yield from steps

    def _note_message(self, message: Row, message_id: str) -> None:
        self._at = json_lines.time_of(message.get("timestamp"), self._at)
        speaker = keyword(message) or keyword(message, "role")
        entries = self._entries(speaker, message)
        if not entries:
            return
        turn_id = message_id if speaker == "user" else ""
        if message_id not in self._steps:
            self._turn_id = turn_id or self._turn_id
            self._turn_of[message_id] = self._turn_id
        self._steps[message_id] = [Step(self._session, e.kind, e.text, self._at, turn_id, e.call_id) for e in entries]

    def _rewind(self, target: str) -> list[Step]:
        """Mark each turn that has a message from this one on."""
        standing = list(self._turn_of)
        if target not in standing:
            return []
        undone = dict.fromkeys([self._turn_of.pop(message_id) for message_id in standing[standing.index(target) :]])
        return [Step(self._session, UNDONE, "rolled back", self._at, turn_id) for turn_id in undone if turn_id]

    def _entries(self, speaker: str, message: Row) -> list[Entry]:
        said = _text_of(message)
        if speaker == "user" and not said.startswith(_HARNESS_PROMPTS) and hooks.without_context(said):
            return hooks.prompt_entries(said) or [Entry(BOUNDARY, "")]
        if speaker == "info" and said == "Request cancelled.":
            return [Entry(INTERRUPT, "interrupted")]
        if speaker not in ("gemini", "model", "assistant"):
            return []
        calls = mappings(message, "toolCalls")
        return [Entry(REPLY, said), *(entry for call in calls for entry in self._call_entries(call))]

    def _call_entries(self, call: Row) -> list[Entry]:
        tool = text(call, "name")
        call_id = text(call, "id")
        arguments = mapping(call, "args")
        result = tools.result_of(tool, text(call, "status"), _output_of(call))
        if tool == "ask_user":
            return tool_calls.answers(_answers(arguments, result.output), call_id)
        if tool == "exit_plan_mode":
            name = os.path.basename(text(arguments, "plan_filename") or text(arguments, "plan_path"))
            is_decided = text(call, "status") in ("success", "cancelled")
            return tool_calls.plan(self._plans.get(name, ""), call_id, _verdict(result.output)) if is_decided else []
        if tool in tools.EDITORS and result.outcome == SUCCEEDED:
            self._follow_plan_file(call_id, arguments)
        if tool == tools.SHELL:
            ran_in = text(arguments, "dir_path") or text(arguments, "directory")
            self._session.note_command(text(arguments, "command"), result.output, ran_in)
        if self._is_live and result.outcome != REFUSED:
            return []
        return tools.entries(tool, arguments, call_id, self._session.folder, result)

    def _follow_plan_file(self, call_id: str, arguments: Row) -> None:
        """A plan is put to the person by its file's name, so its text is known only from the calls that wrote it."""
        path = text(arguments, "file_path")
        if not path.endswith(".md") or call_id in self._plan_edits:
            return
        self._plan_edits.add(call_id)
        name = os.path.basename(path)
        edited = self._plans.get(name, "").replace(text(arguments, "old_string"), text(arguments, "new_string"), 1)
        self._plans[name] = text(arguments, "content") or (edited if name in self._plans else "")


def _output_of(call: Row) -> str:
    for part in mappings(call, "result"):
        response = mapping(mapping(part, "functionResponse"), "response")
        if output := text(response, "output") or text(response, "error"):
            return output
    return ""


def _answers(arguments: Row, output: str) -> list[tuple[str, str]]:
    """Each question with its answer. Answers are listed by their question's place."""
    given = mapping(json_lines.parse(output), "answers")
    questions = mappings(arguments, "questions")
    return [(text(question, "question"), text(given, str(place))) for place, question in enumerate(questions)]


def _verdict(output: str) -> Result:
    """What the person made of a plan."""
    if output.startswith(_PLAN_FEEDBACK):
        return Result(REFUSED, reason=output.removeprefix(_PLAN_FEEDBACK).partition(_PLAN_FOOTER)[0])
    return Result(SUCCEEDED if "The approved implementation plan" in output else REFUSED)


def _rows(path: str, skip: Skip) -> Iterable[Row]:
    if path.lower().endswith(".jsonl"):
        return json_lines.rows(path, skip)
    return [json_lines.whole_file(path)]


def _messages_in(row: Row) -> list[Row]:
    """A row lists messages, sets the whole list anew, or is one message itself."""
    return mappings(row, "messages") or mappings(mapping(row, "$set"), "messages") or [row]


def _text_of(message: Row) -> str:
    key = "displayContent" if message.get("displayContent") else "content"
    if plain := text(message, key):
        return plain
    return "\n".join(text(part, "text") for part in mappings(message, key) if not part.get("thought"))


def _project_folder(path: str, project_hash: str) -> str:
    """The folder of a chat's project, or failing that its name.

    A chat names its project only by a hash of the folder. It is kept in `.gemini/tmp/<name or hash>/chats/`, and files
    above it give the folder itself.
    """
    project_data = os.path.dirname(os.path.dirname(os.path.abspath(path)))
    if stated := files.read_text(os.path.join(project_data, ".project_root")).strip():
        return stated
    gemini_folder = os.path.dirname(os.path.dirname(project_data))
    registry = files.read_bytes(os.path.join(gemini_folder, "projects.json")) or b""
    registered = mapping(json_lines.parse(files.decode(registry).text), "projects")
    for folder in [*registered, os.getcwd()]:
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    name = os.path.basename(project_data)
    return "" if len(name) == _HASH_LENGTH else name
