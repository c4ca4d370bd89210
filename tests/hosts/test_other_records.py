"""What is recorded from Codex, Gemini CLI and OpenCode, by hooks and by import."""

import json
import shutil
import sqlite3
import subprocess

import pytest
from host_turns import read, said, stored
from transcripts import claude_rows, write_lines

import akw
from akw import hosts
from akw.capture import recorder

THREAD = "01a2ad94-0acf-7e40-a56d-76d3a7f8b139"
CHILD = "01a2ad94-0acf-7e40-a56d-76d3a7f8b140"


def hook(home, host, name, **fields):
    payload = {"hook_event_name": name, "session_id": THREAD, "cwd": str(home.project), **fields}
    event = hosts.load_hooks(host).parse(payload)
    with akw.open() as memory:
        recorder.capture(memory._space.locations, memory._space.settings, event, wait=1)
    return event


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def item(kind, turn="t1", **fields):
    return event("item_completed", turn_id=turn, item={"type": kind, **fields})


def prompt(words, turn="t1"):
    return item("UserMessage", turn, content=[{"type": "text", "text": words}])


def call(call_id, name="exec_command", **arguments):
    return "response_item", {
        "type": "function_call",
        "name": name,
        "call_id": call_id,
        "arguments": json.dumps(arguments),
    }


def output(call_id, words):
    return "response_item", {"type": "function_call_output", "call_id": call_id, "output": words}


def rollout(home, rows, thread=THREAD, second=0, **header):
    rows = [("session_meta", {"id": thread, "cwd": str(home.project), **header}), *rows]
    lines = [
        json.dumps(
            {"timestamp": f"2026-05-04T09:00:{second + place:02}Z", "type": kind, "payload": payload},
            separators=(",", ":"),
        )
        for place, (kind, payload) in enumerate(rows)
    ]
    return write_lines(home.folder / f".codex/sessions/2026/05/04/rollout-2026-05-04T09-00-00-{thread}.jsonl", lines)


PLANNING = [
    prompt("# Files mentioned by the user:\n\n## a.png: /tmp/a.png\n\n## My request:\nPick a store"),
    call("q", "request_user_input", questions=[{"id": "db", "question": "Which?"}, {"id": "pw", "isSecret": True}]),
    ("retained_context", {"type": "verified_answer", "call_id": "q", "questions": [{"answer": "Lite"}]}),
    output("q", '{"answers":{"db":{"answers":["Lite","user_note: it is small"]},"pw":{"answers":["hunter"]}}}'),
    call("a", cmd="make"),
    item("CommandExecution", id="a", command=["bash", "-lc", "make"], status="failed", exit_code=2),
    call("b", cmd="rm -r db"),
    output("b", "aborted by user after 2.5s"),
    item("CommandExecution", id="b", command="rm -r db", status="declined"),
    item("CommandExecution", id="c", command="sudo make", status="failed"),
    item("Plan", id="p", text="# Use Lite\n"),
]
PLANNED = [
    ("prompt", "Pick a store"),
    ("question", "Which?"),
    ("answer", "Lite\nit is small"),
    ("failed_command", "make"),
    ("exit_code", "2"),
    ("refused_command", "rm -r db"),
    ("refused_command", "sudo make"),
    ("plan", "# Use Lite"),
]


def without_attachments(turns):
    return [[entry for entry in turn if entry[0] != "attached"] for turn in turns]


def test_codex_hooks_and_import_record_the_same(home):
    where = {"turn_id": "t1", "transcript_path": str(rollout(home, [], source="exec"))}
    started = hook(home, "codex", "UserPromptSubmit", prompt=PLANNING[0][1]["item"]["content"][0]["text"], **where)
    rollout(home, PLANNING[:6], source="exec")
    hook(home, "codex", "PostToolUse", tool_name="Bash", tool_input={"command": "make"}, tool_use_id="a", **where)
    path = rollout(home, PLANNING, source="exec")
    hook(home, "codex", "Stop", last_assistant_message=None, **where)

    assert without_attachments(stored(home)) == without_attachments(said(read("codex", path))) == [PLANNED]
    assert (started.attended, read("codex", path)[0].session.scripted) == (False, True)

    rollout(home, [*PLANNING, event("thread_rolled_back", num_turns=1)], source="exec")
    hook(home, "codex", "SessionEnd", **where)
    assert stored(home)[0][-1] == ("undone", "rolled back")


def test_a_codex_command_that_outlives_its_call_is_recorded_when_the_turn_ends(home):
    pushed = item("CommandExecution", id="c", command="git push", exit_code=0, aggregated_output="To git@a.io:b/c.git")
    path = rollout(home, [call("c", cmd="git push"), output("c", "Process running with session ID 7"), pushed])

    for _ in range(2):
        hook(home, "codex", "Stop", last_assistant_message="Pushed.", turn_id="t1", transcript_path=str(path))

    assert stored(home) == [[("command", "git push"), ("reply", "Pushed.")]]
    assert read("codex", path)[0].session.clues.remotes() == ["a.io/b/c"]


def test_a_codex_command_without_a_rollout_has_an_unknown_outcome():
    payload = {"hook_event_name": "PostToolUse", "session_id": "s", "transcript_path": None, "tool_name": "Bash"}
    event = hosts.load_hooks("codex").parse(payload | {"tool_input": {"command": "make"}, "tool_response": "error"})

    assert [entry.kind for entry in event.entries] == ["unknown_command"]


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        ([output("c", "Exit code: 0\nOutput:\nExit code: 1")], "command"),
        ([output("c", '{"output":"no","metadata":{"exit_code":2}}')], "failed_command"),
        ([output("c", "exec command rejected by user")], "refused_command"),
        ([output("c", "aborted by user after 1s")], "interrupted_command"),
        ([output("c", "Exit code: 124\nOutput:\ncommand timed out after 10 ms")], "interrupted_command"),
        ([output("c", "Process running with session ID 7\nOutput:\n")], "unknown_command"),
        (
            [
                output("c", "Process running with session ID 7\nOutput:\n"),
                call("d", "write_stdin", session_id=7),
                output("d", "Process exited with code 2\nOutput:\n"),
            ],
            "failed_command",
        ),
        ([], "unknown_command"),
    ],
)
def test_an_older_rollout_tells_how_a_command_ended(home, rows, kind):
    reply = event("agent_message", message="Here.\n<proposed_plan>\n# Plan\n</proposed_plan>")
    asked = [event("user_message", message="Build"), reply, call("c", cmd="make"), *rows]

    first, second = said(read("codex", rollout(home, [*asked, event("user_message", message="Next")])))

    code = [("exit_code", "2")] if kind == "failed_command" else []
    assert first == [("prompt", "Build"), ("plan", "# Plan"), ("reply", "Here."), (kind, "make"), *code]
    assert second == [("prompt", "Next")]


def test_a_codex_step_keeps_its_place_among_newer_kinds_of_step(home):
    path = rollout(home, [*PLANNING, item("AgentMessage", content=[{"text": "Done."}])])

    last = list(hosts.load_history("codex").read(str(path), pytest.fail))[-1]

    assert last.row_id == f"{THREAD} 5"


def test_a_codex_subagents_work_and_report_join_the_parents_turn(home):
    report = {"type": "agent_message", "author": "/root/a", "content": [{"text": "Message Type: X\nPayload:\nFine"}]}
    work = [item("FileChange", "u", id="f", changes={"/a.py": {}}), item("AgentMessage", "u", content="NOISE")]
    child = rollout(home, work, CHILD, second=1, thread_source="subagent")
    rows = [prompt("Review"), item("SubAgentActivity", agent_thread_id=CHILD), ("response_item", report)]

    turns = read("codex", rollout(home, [*rows, prompt("Next", "t2")]))

    assert said(turns) == [[("prompt", "Review"), ("file", "/a.py"), ("peer", "Fine")], [("prompt", "Next")]]
    assert read("codex", child) == []


def test_a_codex_thread_is_read_again_when_it_is_renamed(home):
    path = rollout(home, [("response_item", {"role": "user", "content": "Tune it"})])
    home.akw("import")
    names = [{"id": THREAD, "thread_name": name} for name in ("Old", "Vacuum")]
    write_lines(home.folder / ".codex/session_index.jsonl", names)

    assert home.json("import")["unchanged_files"] == 0
    assert [(turn.session.title, turn.entries[0].text) for turn in read("codex", path)] == [("Vacuum", "Tune it")]


def gemini_call(name, status, words, **arguments):
    result = [{"functionResponse": {"response": {"output" if status == "success" else "error": words}}}]
    called = {"id": f"{name} {words}", "name": name, "args": arguments, "status": status, "result": result}
    return {"id": called["id"], "type": "gemini", "content": "", "toolCalls": [called]}


@pytest.mark.parametrize(
    ("status", "words", "kind"),
    [
        ("success", "Output: Exit Code: 1\nok\nProcess Group PGID: 9", "command"),
        ("success", "<untrusted_context>\nOutput: no\nExit Code: 3\n</untrusted_context>", "failed_command"),
        ("success", "Output: ok\nError: (none)\nExit Code: 0\nSignal: (none)", "command"),
        ("success", "Command was automatically cancelled because it exceeded the timeout", "interrupted_command"),
        ("success", "Command moved to background (PID: 9).", "unknown_command"),
        ("error", "Tool execution denied by policy.", "refused_command"),
        ("cancelled", "[Operation Cancelled] User cancelled tool execution.", "interrupted_command"),
        ("scheduled", "", "unknown_command"),
    ],
)
def test_a_gemini_chat_tells_how_a_command_ended(tmp_path, status, words, kind):
    path = write_lines(tmp_path / "s.jsonl", [gemini_call("run_shell_command", status, words, command="make")])

    code = [("exit_code", "3")] if kind == "failed_command" else []
    assert said(read("gemini", path)) == [[(kind, "make"), *code]]


def test_gemini_hooks_and_import_record_the_same(home):
    failure = "Output: no\nExit Code: 3"
    rows = [
        {"id": "u", "type": "user", "content": "Pick a store"},
        gemini_call("ask_user", "success", '{"answers":{"0":"Lite"}}', questions=[{"question": "Which?"}]),
        gemini_call("run_shell_command", "success", failure, command="make"),
        gemini_call("run_shell_command", "cancelled", "[Operation Cancelled] Reason: User denied it", command="rm a"),
        gemini_call("write_file", "success", "", file_path="/.gemini/tmp/a/plans/p.md", content="# Plan"),
        gemini_call("exit_plan_mode", "success", "Plan rejected. User feedback: Shorter", plan_filename="p.md"),
        {"$set": {"summary": "A store"}},
        {"$rewindTo": "u"},
    ]
    where = {"transcript_path": str(write_lines(home.root / "s.jsonl", []))}
    hook(home, "gemini", "BeforeAgent", prompt="Pick a store", **where)
    write_lines(home.root / "s.jsonl", rows[:2])
    ran = {"tool_input": {"command": "make"}, "tool_response": {"llmContent": failure}}
    hook(home, "gemini", "AfterTool", tool_name="run_shell_command", **ran, **where)
    turns = read("gemini", write_lines(home.root / "s.jsonl", rows))
    hook(home, "gemini", "SessionEnd", **where)

    expected = [("prompt", "Pick a store"), ("question", "Which?"), ("answer", "Lite"), ("failed_command", "make")]
    expected += [("exit_code", "3"), ("refused_command", "rm a"), ("plan", "# Plan"), ("reason", "Shorter")]
    assert said(turns) == [expected, [("undone", "rolled back")]]
    assert stored(home) == [[*expected, ("undone", "rolled back")]]
    assert turns[0].session.title == "A store"


REFUSAL = "The user rejected permission to use this specific tool call with the following feedback: Keep it"
TIMEOUT = "shell tool terminated command after exceeding timeout 5 ms."
OPENCODE_CALLS = [
    ("bash", {"status": "completed", "input": {"command": "sleep 9"}, "output": TIMEOUT, "metadata": {"exit": None}}),
    ("bash", {"status": "error", "input": {"command": "rm a"}, "error": REFUSAL}),
    ("edit", {"status": "error", "input": {"filePath": "/b.py"}, "error": "File not found"}),
    (
        "question",
        {"status": "completed", "input": {"questions": [{"question": "Which?"}]}, "metadata": {"answers": [["Lite"]]}},
    ),
]
OPENCODE_TURN = [
    ("prompt", "Pick"),
    ("interrupted_command", "sleep 9"),
    ("refused_command", "rm a"),
    ("reason", "Keep it"),
    ("question", "Which?"),
    ("answer", "Lite"),
    ("file", "/a.py"),
]


def test_opencodes_database_gives_refusals_answers_subagents_and_reverts(tmp_path):
    db = sqlite3.connect(tmp_path / "opencode.db", isolation_level=None)
    db.executescript("""CREATE TABLE session (id, parent_id, directory, time_created, title, revert, permission);
        CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data)""")
    rules = json.dumps([{"permission": name, "action": "deny"} for name in ("question", "plan_exit")])
    db.execute("""INSERT INTO session VALUES ('s', NULL, '/', 1, 'A store', '{"messageID": "m4"}', ?)""", (rules,))
    db.execute("INSERT INTO session VALUES ('child', 's', '/', 2, '', NULL, NULL)")
    messages = [
        ("s", "user", [{"type": "text", "text": "Pick"}]),
        ("s", "assistant", [{"type": "tool", "tool": tool, "state": state} for tool, state in OPENCODE_CALLS]),
        ("child", "user", [{"type": "text", "text": "NOISE"}]),
        ("child", "assistant", [{"type": "tool", "tool": "write", "state": {"input": {"filePath": "/a.py"}}}]),
        ("s", "user", [{"text": "Drop it"}]),
    ]
    for number, (session, role, parts) in enumerate(messages):
        info = json.dumps({"role": role, "time": {"created": 1790000000 + number}})
        db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (f"m{number}", session, number, info))
        db.executemany(
            "INSERT INTO part VALUES (?, ?, ?)", [(n, f"m{number}", json.dumps(p)) for n, p in enumerate(parts)]
        )
    db.close()

    turns = read("opencode", tmp_path / "opencode.db")

    assert said(turns) == [OPENCODE_TURN, [("prompt", "Drop it")], [("undone", "rolled back")]]
    assert (turns[2].id, turns[0].session.title, turns[0].session.scripted) == ("m4", "A store", True)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_opencode_plugin_sends_refusals_answers_subagents_and_reverts(home, akw, host_folders):
    akw("install", "--host", "opencode")
    shutil.copy(home.folder / ".config/opencode/plugins/akw.js", home.root / "akw.mjs")
    script = """
        const plugin = await (await import("../akw.mjs")).Akw({ directory: process.cwd() }), sessionID = "s"
        const tell = (type, properties) => plugin.event({ event: { type, properties } })
        await plugin["chat.message"]({ sessionID }, { message: { id: "m1" }, parts: [{ type: "text", text: "Pick" }] })
        for (const [callID, [tool, state]] of Object.entries(JSON.parse(process.argv[1]))) {
            if (state.error) await tell("message.part.updated", { part: { sessionID, tool, callID, state } })
            else await plugin["tool.execute.after"]({ sessionID, tool, callID, args: state.input }, state)
        }
        await tell("session.created", { info: { id: "child", parentID: sessionID } })
        await plugin["tool.execute.after"]({ sessionID: "child", tool: "write", args: { filePath: "/a.py" } }, {})
        await tell("session.updated", { info: { id: sessionID, title: "A store", revert: { messageID: "m1" } } })
    """

    subprocess.run(["node", "--input-type=module", "-e", script, json.dumps(OPENCODE_CALLS)], check=True)

    assert stored(home) == [[*OPENCODE_TURN, ("undone", "rolled back")]]
    assert "# A store\n" in home.draft()


def test_a_claude_subagents_work_joins_the_parents_turn(tmp_path):
    ran = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}}
    work = [("user", "NOISE"), ("assistant", [ran]), ("user", [{"type": "tool_result", "tool_use_id": "c"}])]
    write_lines(
        tmp_path / "s/subagents/agent-a.jsonl", [row | {"isSidechain": True} for row in claude_rows("s", "/", work)]
    )
    messages = [("user", "Review"), *[("assistant", "")] * 2, ("assistant", "Fine."), ("user", "Next")]

    turns = read("claude", write_lines(tmp_path / "s.jsonl", claude_rows("s", "/", messages)))

    assert said(turns) == [[("prompt", "Review"), ("command", "make"), ("reply", "Fine.")], [("prompt", "Next")]]
