import json
import shutil
import subprocess
import tomllib

import pytest
from support import AKW, FIXTURES, properties

FOLDERS = (".claude", ".codex", ".gemini", ".config/opencode")


@pytest.fixture
def hosts(home, akw):
    for folder in FOLDERS:
        (home.folder / folder).mkdir(parents=True)


def replay(home, host):
    answers = [
        home.hook(json.loads(line), host) for line in (FIXTURES / f"hosts/{host}-hooks.jsonl").read_text().splitlines()
    ]
    return [path.read_text() for path in home.drafts()], [json.loads(answer) for answer in answers if answer]


def test_every_host_that_is_present_is_connected_and_disconnected(home, akw, hosts):
    assert "approve" in akw("install").stdout
    written = {path: path.read_bytes() for folder in FOLDERS for path in (home.folder / folder).rglob("*.*")}

    assert {path.name for path in written} == {"settings.json", "hooks.json", "akw.toml", "akw.js", "config.toml"}
    assert (
        f"{AKW} search"
        in tomllib.loads((home.folder / ".gemini/policies/akw.toml").read_text())["rule"][0]["commandPrefix"]
    )
    assert [each["changes"] for each in home.json("install")] == [[]] * 4
    checks = {check["name"]: check for check in home.json("doctor")["checks"]}
    assert "never fired" in checks["codex hooks"]["detail"]
    assert "approve" in checks["codex hooks"]["remedy"]
    akw("uninstall")
    assert [list((home.folder / folder).iterdir()) for folder in FOLDERS] == [[]] * 4


def test_a_codex_entry_keeps_its_place_among_others(home, akw, hosts):
    path = home.folder / ".codex/hooks.json"
    akw("install", "--host", "codex")
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "theirs"}]})
    path.write_text(json.dumps(settings).replace(AKW, "/moved/akw"))

    akw("install", "--host", "codex")

    assert json.loads(path.read_text()) == settings


def test_codex_sessions_are_captured_and_briefed(home, akw, hosts):
    akw("install")
    drafts, answers = replay(home, "codex")

    assert {properties(draft)["agent"] for draft in drafts} == {"codex"}
    assert any("- `retry.py`" in draft and "ls missing.txt" in draft and "LIMIT = 3" not in draft for draft in drafts)
    assert any("*Interrupted.*" in draft and "Also check the logs" in draft for draft in drafts)
    assert "Add a retry helper" in answers[-1]["hookSpecificOutput"]["additionalContext"]
    assert "last fired" in akw("doctor").stdout


def test_gemini_sessions_are_captured_without_injected_context(home):
    (first, second), _ = replay(home, "gemini")

    assert "# Add a retry helper\n" in first
    assert "- `retry.py`" in first
    assert properties(second)["turn_count"] == 1
    assert home.files_holding("MK_SS_CTX") == []


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_opencode_plugin_captures_and_briefs(home, akw, hosts):
    home.converse("Remember the heron")
    akw("install", "--host", "opencode")
    shutil.copy(home.folder / ".config/opencode/plugins/akw.js", home.root / "akw.mjs")
    script = """
        const { Akw } = await import("../akw.mjs")
        const plugin = await Akw({ directory: process.cwd() }), sessionID = "ses_1", system = [], env = {}
        const info = { id: "ses_2", parentID: sessionID }
        await plugin.event({ event: { type: "session.created", properties: { info } } })
        for (const [id, text] of [[sessionID, '"Add a wren"'], ["ses_2", "NOISE"]])
            await plugin["chat.message"]({ sessionID: id }, { message: { id: "m" }, parts: [{ type: "text", text }] })
        await plugin["experimental.chat.system.transform"]({ sessionID }, { system })
        const call = { sessionID, tool: "bash", args: { command: "make" } }
        await plugin["tool.execute.after"](call, { metadata: { exit: 2 } })
        await plugin["experimental.text.complete"]({ sessionID }, { text: "Added." })
        await plugin["shell.env"]({ sessionID }, { env })
        console.log(JSON.stringify({ system, env }))
    """

    seen = json.loads(
        subprocess.run(["node", "--input-type=module", "-e", script], capture_output=True, check=True).stdout
    )

    assert ("heron" in seen["system"][0], seen["env"]) == (True, {"OPENCODE_SESSION_ID": "ses_1"})
    draft = home.drafts()[-1].read_text()
    assert all(text in draft for text in ("# Add a wren\n", "make  # failed", "\nAdded.\n"))
    assert home.files_holding("NOISE") == []


@pytest.mark.parametrize(
    "variables", [{"CODEX_THREAD_ID": "s"}, {"GEMINI_CLI": "1"}, {"OPENCODE": "1", "OPENCODE_SESSION_ID": "s"}]
)
def test_each_hosts_shell_is_known_as_an_agents(home, variables):
    host = next(iter(variables)).partition("_")[0].lower()
    event = {"gemini": {"hook_event_name": "AfterAgent", "prompt_response": "heron"}}.get(host)
    home.hook({"session_id": "s"} | (event or {"hook_event_name": "Stop", "last_assistant_message": "heron"}), host)

    assert "curator" in home.akw("memory", "undo", env=variables, code=1).stderr
    assert (len(home.found("heron")), home.found("heron", env=variables)) == (1, [])
    assert home.json("group", "summary", "--content", "Mine.", env=variables)["group_id"] == "s"


def test_in_a_sandbox_reading_works_and_a_write_says_how_to_allow_it(home):
    home.converse("Remember the heron")
    inside = {"prefix": home.read_only(), "env": {"CODEX_THREAD_ID": "session-1"}}
    reading = [
        "search heron",
        "context",
        "guide",
        "status",
        "groups",
        "group turns session-1",
        "memory ls",
        "memory history",
    ]
    reading += [
        "project ls",
        "skill search x",
        "maintain stats",
        "doctor",
        f"memory read {home.drafts()[0].relative_to(home.vault)}",
    ]

    assert [
        (command, ran.stderr)
        for command in reading
        if (ran := home.run(*command.split(), **inside)).returncode or ran.stderr
    ] == []
    for command in ("group summary --content x", "memory create --path 1_drafts/n.md --title T --content x"):
        refused = home.run(*command.split(), **inside)
        assert (refused.returncode, "writable_roots" in refused.stderr) == (1, True)
    assert home.json("doctor")["ok"]


def test_codex_gets_a_persona_as_toml(home, akw, hosts):
    home.write("3_intelligences/agents/eng/reviewer.md", '---\nname: reviewer\ndescription: Reviews\n---\nSay "why".\n')
    akw("agent", "link", "reviewer")

    copy = home.folder / ".codex/agents/reviewer.toml"
    assert tomllib.loads(copy.read_text())["developer_instructions"] == 'Say "why".'
    assert len(home.json("agent", "unlink", "reviewer")) == 4
    assert not copy.exists()
