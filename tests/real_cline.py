"""Run the real Cline CLI, and import what it saved.

    python tests/real_cline.py CLIENTS_FOLDER MOCK_MODEL.py

The client is installed and isolated as in `real_hosts.py`.
"""

import json
import subprocess
import sys

from real_hosts import AKW, URL, main
from real_rules import stored, write_files

PROVIDER = {"provider": "anthropic", "apiKey": "none", "model": "claude-sonnet-4-5", "baseUrl": f"{URL}/v1"}
PROVIDERS = {"anthropic": {"settings": PROVIDER, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}}


def commands(*lines):
    return {"tool": "run_commands", "input": {"commands": lines}}


def script(shop):
    taxes = str(shop / "taxes.py")
    return {
        "Mend the": [
            commands("python3 cart.py", "echo fine") | {"text": "I will run it first."},
            {"tool": "editor", "input": {"path": taxes, "new_text": "RATE = 1\n"}},
            {"tool": "editor", "input": {"path": str(shop / "cart.py"), "old_text": "absent", "new_text": "2"}},
            {"tool": "ask_question", "input": {"question": "Which unit?", "options": ["cents", "floats"]}},
            {"tool": "spawn_agent", "input": {"systemPrompt": "Help", "task": "Take over this part"}},
            {"text": "The cart lacked taxes.py."},
        ],
        "Take over this part": [commands("echo helped"), {"text": "Helped."}],
        "Clean up": [commands("rm cart.py"), {"text": "I may not."}],
        "Sum up": [{"tool": "submit_and_exit", "input": {"summary": "The cart runs again.", "verified": True}}],
    }


def check(root, modules, mock_model):
    shop = root / "shop"
    write_files(root, {"shop/cart.py": "import taxes\n", "script.json": json.dumps(script(shop))})
    write_files(root, {"home/.cline/data/settings/providers.json": json.dumps({"version": 1, "providers": PROVIDERS})})
    environment = {"HOME": str(root / "home"), "PATH": "/usr/bin:/bin"}
    cline = [min(modules.glob("@cline/cli-linux-*/bin/cline")), "--provider", "anthropic"]

    def run(*command):
        ran = subprocess.run(command, cwd=shop, env=environment, input="", capture_output=True, text=True, timeout=150)
        return ran.stdout

    files = [root / "script.json", root / "requests.jsonl"]
    with subprocess.Popen([sys.executable, mock_model, URL.rpartition(":")[2], *files]) as mock:
        try:
            run(*cline, "--act", "--auto-approve", "true", "Mend the file @cart.py")
            run(*cline, "--auto-approve", "false", "Clean up")
            run(*cline, "--yolo", "Sum up")
        finally:
            run(cline[0], "hub", "stop")
            mock.terminate()
    run(AKW, "init")
    imported = json.loads(run(AKW, "import", "--json"))
    entries = stored(root / "home/.agent-knowledge")
    said = [text for kind, text in entries if kind in ("prompt", "answer", "reason")]
    yield "three sessions are found", (imported["by_host"], imported["skipped"]) == ({"cline": 3}, [])
    yield "only the prompts are the user's", said == ["Clean up", "Mend the file @cart.py", "Sum up"]
    yield "each command has its outcome", {("failed_command", "python3 cart.py"), ("command", "echo fine")} < {*entries}
    yield "the error is kept", any(kind == "error_lines" and "'taxes'" in text for kind, text in entries)
    yield "a failed edit changes no file", [text for kind, text in entries if kind == "file"] == ["taxes.py"]
    yield "a refusal is kept", ("refused_command", "rm cart.py") in entries
    yield "a subagent's command is kept", ("command", "echo helped") in entries
    yield "the submitted summary is a reply", ("reply", "The cart runs again.") in entries
    again = json.loads(run(AKW, "import", root / "home/.cline/data/sessions", "--json"))
    yield "a second import adds nothing", (again["turns"], again["skipped"]) == (0, [])


if __name__ == "__main__":
    sys.exit(main(check, ["cline"]))
