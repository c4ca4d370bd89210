"""OpenCode 2: its tables beside those of version 1, its export, and the plugin in its server."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from host_turns import read, said, stored
from rule_calls import WORDS, write_rule

from akw import hosts
from akw.hosts.opencode import tools

UPGRADED = Path(__file__).parents[1] / "fixtures/hosts/opencode/upgraded.sql"
WITHOUT_OLD = "DROP TABLE session; DROP TABLE message; DROP TABLE part;"
NO_ONE_TO_ASK = "This non-interactive run cannot ask the user for permission, so the request was rejected."
FIRST = [
    ("prompt", "Why does the kestrel gateway drop idle sockets?"),
    ("failed_command", "echo 'Error: no socket' >&2; exit 3"),
    ("exit_code", "3"),
    ("reply", "Idle."),
]
LATER = [
    [("prompt", "Go on with it"), ("file", "/home/user/shop/pool.py"), ("reply", "Added a pool.")],
    [("prompt", "Try another way"), ("reply", "Forked.")],
    [
        ("prompt", "Pick a store"),
        ("question", "Which store?"),
        ("answer", "Lite"),
        ("refused_command", "rm old.db"),
        ("reason", "Keep the old one"),
        ("reply", "Kept."),
    ],
    [("prompt", "Wait a while"), ("interrupted_command", "sleep 120"), ("interrupt", "interrupted")],
    [("prompt", "Drop it"), ("reply", "Dropped."), ("undone", "rolled back")],
]


def write_database(path, then=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(UPGRADED.read_text() + then)
    return path


@pytest.mark.parametrize("then", ["", WITHOUT_OLD], ids=["upgraded", "without the old tables"])
def test_a_session_imported_before_the_upgrade_is_continued_and_not_doubled(home, akw, then):
    path = home.folder / ".local/share/opencode/opencode.db"
    write_database(path, "DROP TABLE session_v2; DELETE FROM session_message;")
    akw("import")
    assert stored(home) == [FIRST]

    write_database(path, then)
    akw("import")

    assert stored(home) == [FIRST, *LATER]


def test_what_only_version_1_holds_is_read_in_its_place(tmp_path):
    late = json.dumps({"role": "user", "time": {"created": 1798699000000}})
    more = f"""
        INSERT INTO message SELECT 'late', id, 1798699000000, '{late}' FROM session WHERE parent_id IS NULL;
        INSERT INTO part VALUES ('p', 'late', '{{"text": "Back in version 1"}}');
        INSERT INTO session (id, directory, time_created) VALUES ('uncopied', '/home/user/shop', 1798699000001);
        INSERT INTO message VALUES ('m', 'uncopied', 1, '{late}');
        INSERT INTO part VALUES ('q', 'm', '{{"text": "Not copied"}}');
    """

    turns = read("opencode", write_database(tmp_path / "opencode.db", more))

    assert ("command", "akw group summary --content 'Summed up by a subagent'") in said(turns)[0]
    prompts = [turn[0][1] for turn in said(turns)]
    assert prompts[1:4] + prompts[-1:] == ["Go on with it", "Back in version 1", "Try another way", "Not copied"]
    assert [turn.session.scripted for turn in turns[2:5]] == [True, True, False]


def test_an_export_gives_only_the_persons_words_as_prompts(tmp_path):
    messages = [
        {"id": "m1", "type": "user", "text": "Mend it"},
        *({"type": kind, "text": "NOISE"} for kind in ("synthetic", "system", "skill")),
        {"type": "assistant", "content": [{"type": "reasoning", "text": "NOISE"}, {"type": "text", "text": "Mended."}]},
        {"type": "idle", "outcome": "interrupted"},
        {"type": "compaction", "status": "completed", "summary": "So far"},
    ]
    path = tmp_path / "export.json"
    path.write_text(json.dumps({"info": {"id": "ses_1", "location": {"directory": "/shop"}}, "messages": messages}))

    turns = read("opencode", path)

    exchange = [("prompt", "Mend it"), ("reply", "Mended."), ("interrupt", "interrupted")]
    assert (said(turns), turns[0].session.folder) == ([[("compaction", "So far")], exchange], "/shop")


@pytest.mark.parametrize(
    ("state", "kinds"),
    [
        ({"metadata": {"timeout": True}}, ["interrupted_command"]),
        ({"metadata": {"status": "running"}}, ["unknown_command"]),
        ({"metadata": {"exit": 2}, "content": [{"text": "Exited with code 2"}]}, ["failed_command", "exit_code"]),
        ({"error": {"type": "aborted", "message": "The user declined this tool call"}}, ["refused_command"]),
        ({"error": {"type": "permission.rejected", "message": "Permission denied: shell"}}, ["refused_command"]),
        (
            {"error": {"type": "permission.rejected", "message": NO_ONE_TO_ASK}},
            ["refused_command"],
        ),
    ],
)
def test_the_hosts_own_words_are_neither_an_error_nor_a_reason(state, kinds):
    state = {"status": "error" if "error" in state else "completed", "input": {"command": "make"}} | state

    assert [entry.kind for entry in tools.entries("shell", state, "c", "/shop")] == kinds


def test_version_2_loads_claude_md_only_where_its_settings_list_it(tmp_path, home, monkeypatch):
    (tmp_path / "CLAUDE.md").write_text("Be brief.")
    loaded = hosts.load_instructions("opencode").loaded
    assert list(loaded(str(tmp_path)).values()) == ["Be brief."]

    monkeypatch.setenv("AKW_OPENCODE_VERSION", "2")

    assert loaded(str(tmp_path)) == {}
    (tmp_path / "opencode.jsonc").write_text('{"instructions": ["CLAUDE.md"]} // Mine')
    assert list(loaded(str(tmp_path)).values()) == ["Be brief."]


SERVER = """
    import { EventEmitter, on } from "node:events"
    const plugin = (await import("../akw.mjs")).default, bus = new EventEmitter(), sessionID = "s"
    const open = async (directory) => {
        const hooks = {}, hook = async (name, callback) => { hooks[name] = callback }
        const get = async ({ sessionID: id }) => ({ id, parentID: id === "child" ? sessionID : undefined })
        async function* subscribe(options) { for await (const [event] of on(bus, "event", options)) yield event }
        const host = { location: { directory }, session: { hook, get }, tool: { hook }, shell: { hook } }
        hooks.close = await plugin.setup({ ...host, event: { subscribe } })
        return hooks
    }
    const tell = (type, data) => {
        bus.emit("event", { type: `session.${type}`, data: { sessionID, ...data } })
        return new Promise(setImmediate)
    }
    await plugin.setup({})  // As OpenCode 1 calls it.
    const here = await open(process.cwd()), elsewhere = await open("/elsewhere"), system = [], env = {}

    await here.prompt({ sessionID, messageID: "m1", prompt: { text: "Pick" } })
    await tell("execution.started")
    await here.context({ sessionID, system, messages: [] })
    await here.prompt({ sessionID, messageID: "m2", prompt: { text: "NOISE that is never delivered" } })
    await here.prompt({ sessionID: "child", messageID: "m3", prompt: { text: "NOISE" } })
    const call = { sessionID: "child", tool: "shell", id: "c", input: { command: "npm install" } }
    const refusal = await here["execute.before"](call).catch((error) => error.message)
    await here["create.before"]({ command: "npm install", env })
    await tell("tool.failed", { sessionID: "child", id: "c", error: { message: refusal } })
    await tell("text.ended", { text: "Picked." })
    await tell("revert.staged", { revert: { messageID: "m1" } })
    await Promise.all([here.close(), elsewhere.close()])
    console.log(JSON.stringify({ system, refusal, env }))
"""


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_plugin_serves_a_session_once_in_a_server_with_two_folders(home, akw, host_folders):
    write_rule(home)
    akw("install", "--host", "opencode")
    shutil.copy(home.folder / ".config/opencode/plugins/akw.js", home.root / "akw.mjs")

    seen = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", SERVER]))

    assert ["<akw-briefing" in part["text"] for part in seen["system"]] == [True]
    assert (WORDS in seen["refusal"], seen["env"]) == (True, {"AKW_OPENCODE_SESSION_ID": "s"})
    turn = [("prompt", "Pick"), ("refused_command", "npm install"), ("reply", "Picked."), ("undone", "rolled back")]
    assert stored(home) == [turn]
