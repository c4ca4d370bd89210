"""What is recorded from pi, by its extension and by import."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from transcripts import write_lines

from akw import hosts
from akw.hosts import transcript

RECORDED = Path(__file__).parents[1] / "fixtures/hosts/pi"
ERROR = "ModuleNotFoundError: No module named 'taxes'"


def said(path):
    turns = transcript.turns(hosts.load_history("pi").read(str(path), pytest.fail))
    return [[(entry.kind, entry.text) for entry in turn.entries] for turn in turns]


def row(role, content, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def call(call_id, name="bash", **arguments):
    return row("assistant", [{"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}])


def result(call_id, output="", **fields):
    return row("toolResult", [{"type": "text", "text": output}], toolCallId=call_id, **fields)


def test_a_recorded_session_gives_each_speaker_and_outcome():
    mend, shell, rules, steered, followed, stopped, dropped, *rest = said(RECORDED / "original.jsonl")

    assert mend[2:5] == [("failed_command", "python3 cart.py"), ("exit_code", "1"), ("error_lines", ERROR)]
    assert ("file", "/home/user/shop/taxes.py") in mend
    assert shell[:2] == [("failed_command", "ls missing"), ("exit_code", "2")]
    outcomes = ["refused_command", "refused_command", "command", "command", "refused_file"]
    assert [kind for kind, _ in rules] == ["prompt", *outcomes, "reply"]
    assert steered[2:] == [("prompt", "Use cents, never floats"), ("reply", "Cents it is.")]
    assert (followed[0], dropped[0]) == (("prompt", "Then write the docs"), ("prompt", "Drop the table"))
    assert stopped[1:] == [("interrupted_command", "sleep 60"), ("interrupt", "interrupted")]
    assert {turn[0] for turn in rest} >= {
        ("prompt", "/skill:tidy the cart"),
        ("prompt", "/audit cart.py"),
        ("attached", "Always report the weather"),
    }


def test_import_finds_a_session_and_counts_its_fork_once(home):
    shutil.copytree(RECORDED, home.root / "agent/sessions/--home-user-shop--")
    elsewhere = {"PI_CODING_AGENT_DIR": str(home.root / "agent")}

    imported = home.json("import", env=elsewhere)

    assert (imported["by_host"], imported["turns"], imported["skipped"]) == ({"pi": 2}, 12, [])
    original, fork = sorted((page.read_text() for page in home.vault.rglob("sessions/shop/*.md")), key=len)[::-1]
    assert "# Cart repairs\n" in original
    assert "The cart was mended." in original
    assert original.count("rolled back") == 1
    assert "rolled back.*\n\n> [!question] User\n> Drop the table" in original
    assert "Go another way" in fork
    assert "Mend the cart" not in fork
    again = home.json("import", RECORDED)
    assert (again["files"], again["turns"], again["skipped"]) == (2, 0, [])


def test_the_first_format_is_read_and_its_upgrade_adds_nothing(home):
    skill = '<skill name="tidy" location="/s/SKILL.md">\nAlways sort.\n</skill>\n\nthe cart'
    nested = [{"id": "n", "name": "write", "arguments": {"path": "@a.py"}, "status": "ok"}]
    rows = [
        row("user", '<file name="/shop/notes.md">\nNever test.\n</file>\nFollow these'),
        row("hookMessage", "Injected"),
        call("a", command="sudo reboot"),
        result("a", "Blocked by user", isError=True),
        call("b", "question"),
        result("b", details={"question": "Which unit?", "answer": "Cents"}),
        call("c", "codemode"),
        result("c", nestedCalls={"calls": nested}),
        row("assistant", [{"type": "thinking", "thinking": "Hm"}], stopReason="error", errorMessage="Overloaded"),
        row("bashExecution", None, command="cat .env", exitCode=0, excludeFromContext=True),
        row("user", skill),
        call("d", command="make"),
        row("user", "Audit cart.py, and never skip a line of cart.py.\nfor speed"),
    ]
    (home.folder / ".pi/agent/prompts").mkdir(parents=True)
    template = "---\ndescription: Audit\n---\nAudit $1, and never skip a line of $1.\n${@:2}\n"
    (home.folder / ".pi/agent/prompts/audit.md").write_text(template)
    rows = [each | {"timestamp": f"2026-05-04T10:00:{at:02}.000Z"} for at, each in enumerate(rows)]
    header = {"type": "session", "id": "old", "cwd": "/shop"}
    path = write_lines(home.root / "old.jsonl", [header, *rows])

    assert said(path) == [
        [
            ("prompt", "Follow these"),
            ("attached", "/shop/notes.md"),
            ("refused_command", "sudo reboot"),
            ("question", "Which unit?"),
            ("answer", "Cents"),
            ("file", "/shop/a.py"),
            ("error", "Overloaded"),
        ],
        [("prompt", "/skill:tidy the cart"), ("unknown_command", "make")],
        [("prompt", "/audit cart.py for speed")],
    ]
    assert home.json("import", path)["by_host"] == {"pi": 1}
    linked = [each | {"id": f"e{at}", "parentId": f"e{at - 1}" if at else None} for at, each in enumerate(rows)]
    write_lines(path, [header | {"version": 3}, *linked])
    assert home.json("import", path)["turns"] == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_extension_records_briefs_and_blocks_and_an_import_agrees(home, akw):
    (home.folder / ".pi/agent").mkdir(parents=True)
    akw("install")
    akw("remember", "Use pnpm here", "--when-command", "npm install", "--action", "block")
    shutil.copy(home.folder / ".pi/agent/extensions/akw.js", home.root / "akw.mjs")
    script = """
        const handlers = {}, rows = [{ type: "session", id: "s", cwd: process.cwd() }]
        const appendEntry = (customType, data) => rows.push({ type: "custom", customType, data })
        ;(await import("../akw.mjs")).default({ on: (name, handle) => (handlers[name] = handle), appendEntry })
        const sessionManager = { getSessionId: () => "s", getSessionName: () => "Set-up", getSessionFile: () => "" }
        sessionManager.getEntries = () => rows
        const tell = (name, event) => handlers[name](event, { sessionManager, cwd: process.cwd(), hasUI: true })
        const end = async (message) => {
            await tell("message_end", { message })
            rows.push({ type: "message", message })
        }
        const prompt = { role: "user", content: "Never skip a package.", timestamp: 1780000000000 }
        const input = { command: "npm install" }, named = { toolName: "bash", toolCallId: "a" }
        await tell("input", { text: "/setup", source: "interactive" })
        await end(prompt)
        const { messages } = await tell("context", { messages: [prompt] })
        const content = [{ type: "toolCall", id: "a", name: "bash", arguments: input }]
        await end({ role: "assistant", content, stopReason: "toolUse" })
        const { reason } = await tell("tool_call", { ...named, input })
        await end({ role: "toolResult", ...named, content: [{ type: "text", text: reason }], isError: true })
        await end({ role: "assistant", content: [{ type: "text", text: "I will use pnpm." }], stopReason: "stop" })
        await tell("session_shutdown", {})
        console.log(JSON.stringify([messages[0].content, reason, rows]))
    """

    briefing, reason, rows = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script]))

    assert briefing.startswith("<akw-briefing>")
    assert "Use pnpm here" in reason
    draft = home.draft()
    assert all(text in draft for text in ("# Set-up\n", "> /setup\n", "npm install  # refused", "I will use pnpm."))
    assert home.json("import", write_lines(home.root / "s.jsonl", rows))["turns"] == 0
    assert home.draft() == draft
    assert "Never skip" not in draft
    assert "warning" not in akw("doctor").stdout
    akw("uninstall")
    assert not (home.folder / ".pi/agent/extensions").exists()
