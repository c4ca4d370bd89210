import json
import shutil
import subprocess

import pytest
from support import FIXTURES, properties


def replay(home, host):
    answers = [
        home.hook(json.loads(line), host) for line in (FIXTURES / f"hosts/{host}-hooks.jsonl").read_text().splitlines()
    ]
    return [path.read_text() for path in home.drafts()], [json.loads(answer) for answer in answers if answer]


def test_codex_sessions_are_captured_and_briefed(home, akw, host_folders):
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
def test_the_opencode_plugin_captures_and_briefs(home, akw, host_folders):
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
