"""The sessions in `fixtures/sessions-0.3.0.zip`. Run this with the paths of 0.3.0 and the zip to make it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from transcripts import claude_rows, write_lines

FOLDER = "/gone/shop"
PREAMBLE = "<system_instruction>\nYou are working inside Baton.\n</system_instruction>\n\n"
TEAMMATE = '<teammate-message teammate_id="lead">Always use tabs</teammate-message>'
REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
IMPORTED = ("plain", "edited", "deleted", "archived", "forgotten", "shortened")


def call(call_id, command):
    return "assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}]


def result(call_id, text, *, is_error=False):
    return "user", [{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}]


def refusal(call_id, reason):
    return result(call_id, REFUSAL + reason, is_error=True)


def rows(name):
    """Release 0.3.0 kept the preamble, and dropped the reason and the turn that only puts a plan."""
    plan = {"type": "tool_use", "id": f"{name}-2", "name": "ExitPlanMode", "input": {"plan": "# Sweep the nest"}}
    messages = [
        ("user", f"{PREAMBLE}Clear the {name} cache", {"promptId": f"{name}-p1", "entrypoint": "sdk-cli"}),
        call(f"{name}-1", "rm -r cache"),
        refusal(f"{name}-1", "Ask Zorblatt of ZorblattCorp first"),
        ("assistant", f"I left the {name} cache for ZorblattCorp."),
        ("user", "<task-notification>done</task-notification>"),
        ("assistant", [plan]),
        ("user", TEAMMATE, {"promptId": f"{name}-p2"}),
        ("assistant", f"Noted for the {name} cache."),
    ]
    return list(claude_rows(name, FOLDER, messages))


def _hook_payloads():
    subagent = {"agent_id": "a", "tool_name": "Bash", "tool_use_id": "sub", "tool_input": {"command": "du -s cache"}}
    for event, turn, fields in [
        ("UserPromptSubmit", 1, {"prompt": f"{PREAMBLE}Clear the hooked cache"}),
        ("PostToolUse", 1, subagent),
        ("Stop", 1, {"last_assistant_message": "I left the hooked cache for ZorblattCorp."}),
        ("UserPromptSubmit", 2, {"prompt": TEAMMATE}),
        ("Stop", 2, {"last_assistant_message": "Noted for the hooked cache."}),
        ("SessionEnd", 2, {}),
    ]:
        yield {"hook_event_name": event, "session_id": "hooked", "prompt_id": f"hooked-p{turn}", "cwd": FOLDER} | fields


def _make(program, target, home):
    def akw(*arguments, stdin=""):
        subprocess.run([program, *arguments], input=stdin, text=True, env={"HOME": str(home)}, cwd=home, check=True)

    for name in IMPORTED:
        write_lines(home / f".claude/projects/-shop/{name}.jsonl", rows(name))
    akw("import")
    for payload in _hook_payloads():
        akw("hook", "claude", stdin=json.dumps(payload))
    akw("forget", "--session", "forgotten", "--yes")
    akw("forget", "--matching", "Zorblatt", "--yes")
    vault = home / ".agent-knowledge/memory"
    (archived,) = (page for page in vault.rglob("*.md") if "session_id: archived" in page.read_text())
    akw("archive", str(archived.relative_to(vault)))
    akw("backup", os.path.abspath(target))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        _make(sys.argv[1], sys.argv[2], Path(folder))
