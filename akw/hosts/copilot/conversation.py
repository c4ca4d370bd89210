"""Following the events of one Copilot CLI session."""

import os
import re

from akw.hosts import json_lines
from akw.hosts.copilot import messages, tools, workspace
from akw.hosts.copilot.calls import Call, Calls
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, PEER, PROMPT, REPLY, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import content_of, keyword, text
from akw.hosts.tool_calls import INTERRUPTED, REFUSED
from akw.hosts.transcript import BOUNDARY, Session, Step, steps_of

_TRUSTED_FOLDER = re.compile(r"Folder (.+) has been added to trusted folders\.")
_UNATTENDED = "You are running in non-interactive mode"
_OPENING_CHARS = 300


class Conversation:
    """What the events so far have told about one session.

    Hooks get no call's id, so nothing could match their entries. With `is_live`, calls that fire a hook are left out.
    """

    def __init__(self, path: str, noted: dict[str, str], *, is_live: bool) -> None:
        """`noted` has the values in the session's `workspace.yaml`."""
        folder, name = os.path.split(os.path.abspath(path))
        own_name = os.path.basename(folder) if name == workspace.EVENTS else os.path.splitext(name)[0]
        self._session = Session("copilot", noted.get("id") or own_name, title=workspace.title(noted))
        self._noted = noted
        self._is_live = is_live
        self._at = json_lines.time_of(noted.get("created_at"), json_lines.modified(path))
        self._row_id = ""
        self._turn_count = 0
        self._calls = Calls()
        self._last_reply = ""

    def steps_in(self, event: Row) -> list[Step]:
        self._at = json_lines.time_of(event.get("timestamp"), self._at)
        self._row_id = f"{event['id']} {self._at}" if text(event, "id") else ""
        event_type = keyword(event)
        data = mapping(event, "data")
        if event_type == "assistant.message":
            for request in mappings(data, "toolRequests"):
                self._calls.start(request, self._at, self._row_id)
        if event_type.startswith(("tool.", "permission.", "human_response.", "system.notification")):
            return self._tool_steps(event_type, data)
        if messages.is_from_subagent(event):
            return []
        if event_type == "user.message":
            return self._user_steps(data, text(event, "id"))
        if event_type == "abort":
            return self._call_steps(self._calls.abort()) + self._steps([Entry(INTERRUPT, "interrupted")])
        self._note_session(event_type, data)
        return self._steps(self._entries(event_type, event))

    def loose_ends(self) -> list[Step]:
        """What a turn's end leaves: the calls with no result, and the commands that were left running."""
        return self._call_steps(self._calls.rest())

    def _steps(self, entries: list[Entry], turn_id: str = "") -> list[Step]:
        if entries:
            self._note_place(self._noted)
        return steps_of(self._session, entries, self._at, row_id=self._row_id, turn_id=turn_id)

    def _note_session(self, event_type: str, data: Row) -> None:
        session = self._session
        if event_type == "session.start" and not self._turn_count:
            session.id = text(data, "sessionId") or session.id
        if event_type in ("session.start", "session.resume"):
            self._note_place(mapping(data, "context"))
        elif event_type == "session.context_changed":
            self._note_place(data)
        elif event_type == "session.title_changed":
            session.title = workspace.title(self._noted) or text(data, "title")
        elif event_type == "system.message" and data.get("role") != "developer":
            session.note_caller(is_script=_UNATTENDED in text(data, "content")[:_OPENING_CHARS])
        elif event_type == "session.info" and (trusted := _TRUSTED_FOLDER.fullmatch(text(data, "message"))):
            self._note_place({"cwd": trusted[1]} | self._noted)

    def _note_place(self, context: Row) -> None:
        """Take the folder that the session was started in, with its branch and its repository."""
        session = self._session
        if session.folder or not text(context, "cwd"):
            return
        session.folder = text(context, "cwd")
        session.branch = text(context, "branch")
        repository = text(context, "repository")
        if repository.count("/") == 1:  # Azure DevOps has three parts, from which no address follows.
            session.remote = f"https://{text(context, 'repositoryHost') or 'github.com'}/{repository}"

    def _entries(self, event_type: str, event: Row) -> list[Entry]:
        data = mapping(event, "data")
        if reply := messages.reply_in(event):
            is_repeated = event_type == "session.task_complete" and reply == self._last_reply
            self._last_reply = reply
            return [] if is_repeated else [Entry(REPLY, reply)]
        if event_type == "session.error":
            return [Entry(ERROR, text(data, "message"))]
        if event_type == "session.compaction_complete":
            return [Entry(COMPACTION, text(data, "summaryContent"))]
        return []

    def _user_steps(self, data: Row, event_id: str) -> list[Step]:
        """What a message in the user's role holds. Skills, timers, autopilot and agents write in that role too."""
        source = "autopilot" if data.get("isAutopilotContinuation") else text(data, "source")
        said = content_of(data)
        entries = messages.prompt_entries(said)
        if source.startswith("agent-"):
            entries = [Entry(PEER, entry.text) for entry in entries if entry.kind in (PROMPT, PEER)]
        elif source.startswith(("autopilot", "schedule-", "command-")):
            entries = entries if said.startswith("/") else []
        elif source not in ("", "user") or (said.strip() and not entries):
            return []
        if data.get("delivery") == "steering" and (self._turn_count or self._is_live):
            return self._steps(entries)
        if not self._turn_count:
            self._drop_stand_in_title(said)
        self._turn_count += 1
        return self.loose_ends() + self._steps(entries or [Entry(BOUNDARY, "")], event_id or f"row-{self._turn_count}")

    def _drop_stand_in_title(self, first_prompt: str) -> None:
        """Until a session has a name, the host calls it by the start of its first prompt."""
        start = " ".join(self._session.title.rstrip(".…").split())
        if self._noted.get("user_named") != "true" and " ".join(first_prompt.split()).startswith(start):
            self._session.title = ""

    def _tool_steps(self, event_type: str, data: Row) -> list[Step]:
        if event_type == "tool.execution_complete":
            return self._call_steps(self._calls.complete(data))
        if event_type == "tool.execution_start":
            self._calls.start(data, self._at, self._row_id)
        elif event_type == "system.notification":
            news = mapping(data, "kind")
            self._calls.note_exit(text(news, "shellId"), news.get("exitCode"))
        else:
            decision = mapping(data, "result") or mapping(data, "response")
            self._calls.note_feedback(text(data, "toolCallId"), text(decision, "feedback"))
        return []

    def _call_steps(self, calls: list[Call]) -> list[Step]:
        steps = []
        for call in calls:
            fires_no_hook = call.tool in (tools.QUESTION, tools.PLAN) or call.result.outcome in (REFUSED, INTERRUPTED)
            if self._is_live and not fires_no_hook:
                continue
            if call.tool in tools.SHELLS:
                self._session.note_command(text(call.arguments, "command"), call.result.output)
            entries = tools.entries(call.tool, call.arguments, call.id, self._session.folder, call.result)
            steps += steps_of(self._session, entries, call.at, row_id=call.row_id)
        return steps
