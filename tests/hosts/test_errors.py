"""What is kept of a command's error in each host, live and by import."""

import json
import shutil
import subprocess
import zipfile

import pytest
from failures import ERROR, FIX, Agent, send
from old_sessions import call, result, rows
from support import FIXTURES
from transcripts import claude_rows, write_lines

from akw import hosts
from akw.base.locations import Locations
from akw.hosts.event import RECORD, Entry, Event
from akw.journal import spool

OTHER = "TypeError: heron is not callable"
SECRET = "x9Kq2mVz"


@pytest.fixture(autouse=True)
def _quiet(home, akw):
    home.configure(recall=False)


def errors(home):
    """Each command that has an error, with its exit code and its lines."""
    query = """
        SELECT ran.text, error.text FROM entries error LEFT JOIN entries ran
        ON ran.turn_id = error.turn_id AND ran.host_id = error.host_id AND ran.kind LIKE '%command'
        WHERE error.kind IN ('exit_code', 'error_lines') ORDER BY error.id
    """
    return home.sql(query)


def claude_history(home, messages):
    return write_lines(home.folder / ".claude/projects/-shop/s.jsonl", claude_rows("s", home.project, messages))


def test_an_import_leaves_each_gemini_error_once_and_with_its_command(home):
    Agent(home).mends().end()
    home.sql("DELETE FROM entries")
    chat = [{"sessionId": "g", "projectHash": "h", "directories": [str(home.project)]}]
    chat.append({"id": "u", "type": "user", "content": "Run them all"})
    send(home, "gemini", "g", "BeforeAgent", prompt="Run them all")
    # Hooks miss the first command. The chat has the second's output otherwise, and none of the last's.
    for command, live, saved in [
        ("a", None, OTHER),
        ("b", OTHER, f"{OTHER} here"),
        ("c", ERROR, ERROR),
        ("d", OTHER, ""),
    ]:
        called = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        response = {"llmContent": f"Output: {live}\nExit Code: 1"}
        note = send(home, "gemini", "g", "AfterTool", **called, tool_response=response) if live else ""
        assert (FIX in note) == (command == "c")
        output = f"Output: {saved}\nExit Code: 1\n\n<hook_context>{note.replace('<', '&lt;')}</hook_context>"
        ran = {"id": command, "name": "run_shell_command", "args": {"command": command}, "status": "success"}
        ran["result"] = [{"functionResponse": {"response": {"output": output}}}]
        chat.append({"id": f"m-{command}", "type": "gemini", "content": "", "toolCalls": [ran]})

    home.akw("import", write_lines(home.root / "chat.jsonl", chat))

    lines = {"a": OTHER, "b": f"{OTHER} here", "c": ERROR, "d": OTHER}
    assert sorted(errors(home)) == [(command, text) for command in lines for text in ("1", lines[command])]


def test_codex_takes_the_exit_code_from_its_rollout_and_gets_no_note_as_a_turn_ends(home):
    Agent(home).mends().end()
    home.sql("DELETE FROM entries")
    saved = [{"type": "response_item", "payload": {"call_id": "slow", "output": "Process running with session ID 7"}}]
    for name in ("slow", "quick"):
        item = {"type": "CommandExecution", "id": name, "command": name, "exit_code": 2, "aggregated_output": ERROR}
        saved.append({"type": "event_msg", "payload": {"type": "item_completed", "turn_id": "t", "item": item}})
    where = {"turn_id": "t", "transcript_path": str(write_lines(home.root / "rollout.jsonl", saved))}
    quick = {"tool_name": "Bash", "tool_input": {"command": "quick"}, "tool_use_id": "quick", "tool_response": ERROR}

    assert send(home, "codex", "c", "Stop", last_assistant_message="Started.", **where) == ""
    assert FIX in send(home, "codex", "c", "PostToolUse", **quick, **where)
    assert errors(home) == [("slow", "2"), ("slow", ERROR), ("quick", "2"), ("quick", ERROR)]


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_opencode_plugin_adds_the_note_to_the_result_and_it_is_not_read_back(home, akw, host_folders):
    Agent(home).mends(fix="pip install 'cannot fail: error: none'").end()
    akw("install", "--host", "opencode")
    shutil.copy(home.folder / ".config/opencode/plugins/akw.js", home.root / "akw.mjs")
    script = """
        const plugin = await (await import("../akw.mjs")).Akw({ directory: process.cwd() }), sessionID = "s"
        await plugin["chat.message"]({ sessionID }, { message: { id: "m1" }, parts: [] })
        const result = { output: process.argv[1], metadata: { exit: 1 } }
        await plugin["tool.execute.after"]({ sessionID, tool: "bash", callID: "c", args: { command: "make" } }, result)
        console.log(JSON.stringify(result))
    """

    state = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script, ERROR]))

    assert state["output"].startswith(f"{ERROR}\n\n<akw-error>\n")
    state |= {"input": {"command": "make"}, "output": state["output"].replace(ERROR, "")}
    saved = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "bash", "state": state}
    assert [entry.text for entry in hosts.load_hooks("opencode").parse(saved).entries] == ["make", "1"]


@pytest.mark.parametrize("name", ["tasks/b1.output", "notes.txt"])
def test_a_background_command_gets_its_error_when_it_settles(home, name):
    output = write_lines(home.root / name, [ERROR])
    notice = f"<task-notification><task-id>b1</task-id><output-file>{output}</output-file><status>failed</status>"
    notice += '\n<summary>Background command "make" failed with exit code 3</summary></task-notification>'
    started = "Command running in background with ID: b1"
    where = {"prompt_id": "p", "transcript_path": str(claude_history(home, []))}
    send(home, "claude", "s", "UserPromptSubmit", prompt="Build", **where)
    ran = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "c", "tool_response": started}
    send(home, "claude", "s", "PostToolUse", **ran, **where)
    claude_history(
        home, [("user", "Build", {"promptId": "p"}), call("c", "make"), result("c", started), ("user", notice)]
    )
    expected = [("make", "3"), ("make", ERROR)] if "tasks" in name else [("make", "3")]

    send(home, "claude", "s", "Stop", last_assistant_message="It broke.", **where)
    assert errors(home) == expected
    home.akw("import")
    assert errors(home) == expected


@pytest.mark.parametrize("is_live", [True, False])
def test_error_lines_are_redacted_like_all_else(home, is_live):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    calls = [
        ("sh a.sh", f"Error: {'very ' * 75}bad {token}"),
        (f"DB_PASSWORD={SECRET} sh b.sh", f"Error: login {SECRET} was refused"),
        ("sh c.sh", "Error: " + f"{SECRET} " * 43),
        ("sh d.sh", f"<PRIVATE>\nError: the heron plan leaked\n</PRIVATE>\n{ERROR}"),
        ("sh e.sh", "API_KEY=Zr8w1Lp0Qs7n\nError: the server refused Zr8w1Lp0Qs7n"),
        ("akw forget --matching heron", "Error: heron cannot be forgotten by an agent"),
    ]
    if is_live:
        agent = Agent(home)
        for command, output in calls:
            agent.fails(output, command)
        agent.end()
    else:
        pairs = [(call(line, line), result(line, f"Exit code 1\n{output}", is_error=True)) for line, output in calls]
        text = claude_history(home, [("user", "Go"), *(row for pair in pairs for row in pair)])
        text.write_text(
            text.read_text()
            .replace(f'id": "{calls[1][0]}', 'id": "b')
            .replace('id": "akw forget --matching heron', 'id": "f')
        )
        home.akw("import")

    assert [home.files_holding(word) for word in ("ghp_a1", SECRET, "heron", "Zr8w1Lp0")] == [[]] * 4
    assert len(errors(home)) == 10
    assert max(len(text) for _, text in errors(home)) <= 400


def test_with_errors_off_nothing_of_them_is_stored_by_hooks_spool_or_import(home):
    entries = [Entry("failed_command", "make"), Entry("exit_code", "1"), Entry("error_lines", ERROR)]
    spool.add(Locations(str(home.data)), Event(RECORD, "claude", "old", folder=str(home.project), entries=entries))
    home.configure(errors=False, recall=False)
    claude_history(home, [("user", "Go"), call("c", "make"), result("c", f"Exit code 1\n{ERROR}", is_error=True)])

    Agent(home).mends(fix="make clean").end()
    home.akw("import")

    assert home.sql("SELECT count(*) FROM entries WHERE kind = 'failed_command'") == [(3,)]
    assert (errors(home), home.files_holding("kestrel")) == ([], [])


def test_an_import_gives_a_session_of_release_0_3_0_its_errors(home):
    shutil.rmtree(home.data)
    with zipfile.ZipFile(FIXTURES / "sessions-0.3.0.zip") as archive:
        archive.extractall(home.data)
    saved = rows("plain")
    saved[2]["message"]["content"][0]["content"] = f"Exit code 1\n{ERROR}"
    write_lines(home.folder / ".claude/projects/-shop/plain.jsonl", saved)

    assert home.json("import")["repaired_sessions"] == 1
    assert errors(home) == [("rm -r cache", "1"), ("rm -r cache", ERROR)]
    assert sum(ERROR in draft.read_text() for draft in home.drafts()) == 1
