"""Rules in each host: what its calls do, how it is refused, and how a refusal is recorded."""

import json
import shutil
import subprocess

import pytest
from failures import answer
from rule_calls import WORDS, write_rule

from akw import hosts
from akw.hosts import tool_use
from akw.hosts.claude import tools as claude_tools
from akw.hosts.codex import tools as codex_tools
from akw.hosts.gemini import tools as gemini_tools
from akw.hosts.opencode import tools as opencode_tools

PATCH = """*** Begin Patch
*** Add File: new.py
+import a
+*** Delete File: quoted.py
*** Update File: old.py
*** Move to: moved.py
@@ def f():
 context
-same
-gone
+same
+fresh
*** Delete File: dead.py
*** End Patch
"""
PATCHED = {"new.py": "import a\n*** Delete File: quoted.py", "old.py": "", "moved.py": "fresh", "dead.py": ""}
IN_SHELL = "cd web && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+b\n*** End Patch\nEOF"
EDIT = {"oldString": "a", "newString": "a\nb"}
REASON = "<akw-rule>\nA rule blocks this call.\nExit code: 1\nError: the user said: never\n</akw-rule>"


def use_of(host, tool, arguments, **fields):
    use = hosts.load_hooks(host).tool_use({"cwd": "/shop", "tool_name": tool, "tool_input": arguments, **fields})
    return use and {key: value for key, value in vars(use).items() if value and value != "/shop"}


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "expected"),
    [
        ("codex", "apply_patch", {"command": PATCH}, {"writes": PATCHED}),
        ("codex", "Bash", {"command": IN_SHELL}, {"command": IN_SHELL, "writes": {"web/a": "b"}}),
        ("codex", "mcp__akw__search", {"command": "ls"}, None),
        ("gemini", "run_shell_command", {"command": "ls", "dir_path": "web"}, {"command": "ls", "folder": "/shop/web"}),
        ("gemini", "write_file", {"file_path": "a", "content": "b"}, {"writes": {"a": "b"}}),
        ("gemini", "replace", {"file_path": "a", "old_string": "a", "new_string": "a\nb"}, {"writes": {"a": "b"}}),
        ("gemini", "read_file", {"file_path": "a"}, {"reads": ["a"]}),
        ("gemini", "write_file", ["of another shape"], None),
        ("opencode", "bash", {"command": "ls", "workdir": "/tmp"}, {"command": "ls", "folder": "/tmp"}),
        ("opencode", "write", {"filePath": "a", "content": "b"}, {"writes": {"a": "b"}}),
        ("opencode", "edit", {"filePath": "a", **EDIT}, {"writes": {"a": "b"}}),
        ("opencode", "multiedit", {"filePath": "a", "edits": [EDIT, EDIT]}, {"writes": {"a": "b\nb"}}),
        ("opencode", "apply_patch", {"patchText": PATCH.replace("\n", "\r\n")}, {"writes": PATCHED}),
        ("opencode", "read", {"filePath": "a"}, {"reads": ["a"]}),
    ],
)
def test_each_tool_tells_what_it_runs_writes_or_reads(host, tool, arguments, expected):
    assert use_of(host, tool, arguments) == expected


def test_the_files_that_gemini_read_by_a_glob_come_from_the_result():
    response = {"llmContent": ["--- /shop/a.py ---\n\n--- quoted ---\n", "\n--- End of content ---"]}

    assert use_of("gemini", "read_many_files", {"include": ["*.py"]}, tool_response=response) == {
        "reads": ["/shop/a.py"]
    }


@pytest.mark.parametrize("kind", ["session_meta", "turn_context"])
def test_a_command_that_codex_runs_elsewhere_still_belongs_to_the_sessions_folder(tmp_path, kind):
    rollout = tmp_path / "rollout.jsonl"
    rollout.write_text(json.dumps({"type": kind, "payload": {"cwd": "/shop"}}) + "\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "transcript_path": str(rollout)}
    payload = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": "/tmp", **call}
    codex = hosts.load_hooks("codex")

    assert (codex.parse(payload).folder, codex.tool_use(payload).folder) == ("/shop", "/tmp")


@pytest.mark.parametrize(
    ("script", "refused"),
    [
        ('await tools.exec_command({cmd:"ls"}); await tools.exec_command({"cmd": "rm \\"a\\""})', ['rm "a"']),
        ("await tools.apply_patch(`*** Begin Patch\n*** Add File: /a\n+b\n*** End Patch`)", ["/a"]),
        ("await Promise.all([tools.exec_command({cmd:'a'}), tools.exec_command({cmd:'b'})])", []),
        ("await tools.exec_command({cmd: `rm ${name}`})", []),
    ],
)
def test_a_refusal_in_a_script_of_codex_is_recorded_where_the_call_is_certain(script, refused):
    output = f"Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: {REASON}"
    item = {"type": "CommandExecution", "id": "i", "command": "ls", "exit_code": 0}
    rows = [
        {"type": "response_item", "payload": {"type": "custom_tool_call", "name": "exec", "input": script}},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": item}},
        {"type": "response_item", "payload": {"type": "custom_tool_call_output", "output": [{"text": output}]}},
    ]

    steps = hosts.load_tail("codex").read_rows(rows, __file__)

    assert [step.text for step in steps if step.kind.startswith("refused")] == refused


def test_a_call_that_did_not_run_does_nothing():
    call = {"command": "ls"}

    assert use_of("gemini", "run_shell_command", call, tool_response={"error": {"message": "denied"}}) is None
    assert use_of("opencode", "bash", None, state={"status": "error", "input": call}) is None


def test_a_rules_refusal_is_no_error_and_not_the_users_words():
    results = [
        claude_tools.error(REASON, {"holdsPersonsWords": True}),
        claude_tools.error(f"PreToolUse:Bash hook error: {REASON}", {"holdsPersonsWords": True}),
        codex_tools.output_result(f"Command blocked by PreToolUse hook: {REASON}. Command: make"),
        gemini_tools.result_of("run_shell_command", "error", f"Tool execution blocked: {REASON}"),
    ]
    state = {"status": "error", "error": REASON, "input": {"command": "make"}}

    assert [(result.outcome, result.reason, result.output) for result in results] == [("refused", "", "")] * 4
    assert [entry.kind for entry in opencode_tools.entries("bash", state, "c1", "/shop")] == ["refused_command"]


def test_a_note_in_opencodes_output_is_not_taken_for_the_commands_error():
    output = f"Error: no such table\n\n{REASON}\n{REASON}\n<akw-error>\nError: earlier\n</akw-error>"
    state = {"status": "completed", "input": {"command": "make"}, "output": output, "metadata": {"exit": 1}}

    assert opencode_tools.entries("bash", state, "c1", "/shop")[-1].text == "Error: no such table"


def test_codex_and_gemini_are_refused_in_their_own_forms(home, akw):
    write_rule(home)
    call = {"tool_input": {"command": "npm install"}}

    codex = answer(home, "codex", "one", "PreToolUse", tool_name="Bash", **call)["hookSpecificOutput"]
    gemini = answer(home, "gemini", "two", "BeforeTool", tool_name="run_shell_command", **call)

    assert (codex["permissionDecision"], gemini["decision"]) == ("deny", "deny")
    assert WORDS in codex["permissionDecisionReason"]
    assert WORDS in gemini["reason"]
    assert tool_use.is_refusal(gemini["reason"])
    assert tool_use.REFUSAL_MARK in gemini["reason"]


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_opencode_plugin_throws_for_a_refusal_and_never_for_a_failure(home, akw, host_folders):
    write_rule(home)
    akw("install", "--host", "opencode")
    plugin = (home.folder / ".config/opencode/plugins/akw.js").read_text()
    (home.root / "working.mjs").write_text(plugin)
    (home.root / "broken.mjs").write_text(plugin.replace('const COMMAND = ["', 'const COMMAND = ["/gone'))
    script = """
        const thrown = []
        for (const name of ["working", "broken"]) {
            const plugin = await (await import(`../${name}.mjs`)).Akw({ directory: process.cwd() })
            const info = { id: "child", parentID: "parent" }
            await plugin.event({ event: { type: "session.created", properties: { info } } })
            const call = [{ sessionID: "child", tool: "bash" }, { args: { command: "npm install" } }]
            thrown.push(await plugin["tool.execute.before"](...call).catch((error) => error.message))
        }
        console.log(JSON.stringify(thrown))
    """

    ran = subprocess.run(["node", "--input-type=module", "-e", script], capture_output=True, check=True)

    refusal, failure = json.loads(ran.stdout)
    assert (WORDS in refusal, failure) == (True, None)
