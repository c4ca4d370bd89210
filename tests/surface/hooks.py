"""`akw hook`, and the commands that `akw install` leaves in each host's settings."""

import json
import re
import shlex

from support import AKW

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/plugins/akw.js",
}


def gather(home):
    elsewhere = home.root / "elsewhere"
    for environment in ({}, {"AKW_DATA_DIR": str(elsewhere)}):
        home.akw("init", env=environment)
        for host, file in HOOK_FILES.items():
            home.akw("install", "--host", host, env=environment)
            for event, words in _installed(home.folder / file):
                command = " ".join({AKW: "akw", str(elsewhere): "DIR"}.get(word, word) for word in words)
                yield f"hook {host}: {event} runs {command}"
    for host in HOOK_FILES:
        if home.run("hook", host, "--check").stdout.strip() == "ok":
            yield f"hook {host}: akw hook {host} --check prints ok"
        if home.run("hook", host, "--data-dir", elsewhere, "--check").stdout.strip() == "ok":
            yield f"hook {host}: akw hook {host} --data-dir DIR --check prints ok"
    if _records_in(home, elsewhere):
        yield "hook claude: akw hook claude --data-dir DIR records in DIR"


def _installed(file):
    """Each event in a host's file, with the words of the command that it runs."""
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".js":
        yield "the plugin", json.loads(re.search(r'\[".*"hook".*\]', text)[0])
        return
    for event, entries in json.loads(text)["hooks"].items():
        for entry in entries:
            for hook in entry["hooks"]:
                yield event, shlex.split(hook["command"])


def _records_in(home, folder):
    payload = {"session_id": "s", "cwd": str(home.project), "hook_event_name": "UserPromptSubmit", "prompt": "Why?"}
    home.run("hook", "claude", "--data-dir", folder, stdin=json.dumps(payload))
    return bool(home.json("groups", env={"AKW_DATA_DIR": str(folder)}))
