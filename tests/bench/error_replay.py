"""The notes on errors that a real project's sessions would have been given.

The project's public sessions are replayed in date order. Each meets a vault of the sessions that had ended when it
began. Every note is printed with what the session then did, so that a reader can judge it. Give a project's name.
"""

import json
import os
import re
import sys
from dataclasses import dataclass

from harness import bench
from recall_replay import ID_CHARS, SESSIONS, imported_drafts

from akw.base import clock
from akw.base.locations import Locations
from akw.briefing import error_note
from akw.capture import privacy, recorder
from akw.hosts import event, tool_calls
from akw.known_errors import learn
from akw.shell import jobs
from akw.workspace import Workspace

STEPS_SHOWN = 7


@dataclass
class Step:
    """A command with its error's lines, or an edit."""

    at: str
    text: str
    lines: list[str]

    def __str__(self):
        return self.text[:110] + (f" => {self.lines[0][:70]}" if self.lines else "")


def steps_of(transcript):
    calls = {}
    for row in map(json.loads, transcript.read_text().splitlines()):
        content = row.get("message", {}).get("content")
        for block in content if isinstance(content, list) else []:
            if block["type"] == "tool_use":
                calls[block["id"]] = block
            elif call := calls.get(block.get("tool_use_id")):
                at = clock.normalise(row["timestamp"])
                if call["name"] in ("Edit", "Write"):
                    yield Step(at, f"edit {os.path.basename(call['input'].get('file_path', ''))}", [])
                elif call["name"] == "Bash":
                    yield Step(at, jobs.shown(call["input"]["command"]), error_of(call["input"]["command"], block))


def error_of(command, block):
    output = block["content"]
    if not isinstance(output, str) or (block.get("is_error") and not output.startswith("Exit code")):
        return []
    result = tool_calls.exited(int(bool(block.get("is_error"))), re.sub(r"^Exit code \d+\n?", "", output))
    texts = [entry.text for entry in tool_calls.command(command, "", result) if entry.kind == event.ERROR_LINES]
    return privacy.scrub_text(event.ERROR_LINES, "".join(texts)).splitlines()


def replay(project):
    """Yield each note, with its session and the steps from the failure on."""
    waiting = [draft for draft in imported_drafts() if f"/{project}/" in draft.path]
    sessions = {file.stem[:ID_CHARS]: list(steps_of(file)) for file in (SESSIONS / project).glob("*.jsonl")}
    os.environ["AKW_PROJECT"] = project
    with bench() as home:
        locations = Locations.find(str(home.data))
        for began, session in sorted((steps[0].at, session) for session, steps in sessions.items() if steps):
            while waiting and waiting[0].ended < began and waiting[0].session != session:
                draft = waiting.pop(0)
                (home.vault / draft.path).parent.mkdir(parents=True, exist_ok=True)
                (home.vault / draft.path).write_text(draft.text)
            with Workspace(locations, folder=str(home.project)) as space:
                learn.update(space)
                start = event.Event(event.START, "claude", session, folder=str(home.project), project=project)
                recorder.capture(locations, space.settings, start, wait=1)
                listener = error_note.Listener(locations, space.settings, session, "")
                for place, step in enumerate(sessions[session]):
                    if note := error_note.for_error(listener, space.journal, step.lines, lambda: None):
                        yield session, note, sessions[session][place:]


def main():
    notes = list(replay(sys.argv[1]))
    for number, (session, note, steps) in enumerate(notes, 1):
        print(f"{number}. {session} $ {steps[0]}")
        print("   note:", " ".join(note.splitlines()[1:-2]))
        for step in steps[1 : 1 + STEPS_SHOWN]:
            print("   then:", step)
    print(f"{len(notes)} notes, of which {sum('not mended' in note for _, note, _ in notes)} say 'not mended'")


if __name__ == "__main__":
    main()
