"""`--provider claude-code`, with a stand-in for the client. `tests/real_provider.py` runs the real one."""

import json
import os
import shlex
import sys

import pytest
from model_setup import KEY, SECRET

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")

EXTRACT = ("ledger", "extract", "t.txt", "--provider", "claude-code")
ANSWER = {
    "summary": "Agreed to drain.",
    "proposals": [{"claim": "Drain the queue", "quote": "drain the queue first"}],
    "items": [{"type": "decision", "content": "Use Redis", "confidence": 0.9}],
}
USAGE = {"input_tokens": 5, "cache_read_input_tokens": 100, "output_tokens": 10, "service_tier": "standard"}


def prints(code=0, **result):
    return f"printf '%s\\n' {shlex.quote(json.dumps(result))}; exit {code}"


ANSWERS = prints(is_error=False, structured_output=ANSWER, usage=USAGE)
NO_LOGIN = prints(1, is_error=True, api_error="no_credential", result="Not logged in · Please run /login")


class StandIn:
    """A `claude` that notes how it was run, and then runs a line of shell."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def does(self, script):
        notes = shlex.quote(str(self.folder))
        noting = (
            f"printf '%s\\0' \"$@\" >{notes}/arguments; env >{notes}/env; ls -A >{notes}/files; cat >{notes}/prompt"
        )
        (self.folder / "claude").write_text(f"#!/bin/sh\n{noting}\n{script}\n")
        (self.folder / "claude").chmod(0o755)

    def noted(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def claude(home, akw, monkeypatch):
    stand_in = StandIn(home.root / "claude")
    stand_in.does(ANSWERS)
    monkeypatch.setenv("PATH", str(stand_in.folder), prepend=os.pathsep)
    for extra in ("anthropic", "openai"):
        monkeypatch.setitem(sys.modules, extra, None)
    akw("ledger", "init", "Queue")
    (home.project / "t.txt").write_text(f"/clear and read @main.go, with {SECRET}")
    return stand_in


def test_it_runs_with_no_tools_hooks_attachments_or_key_in_an_empty_folder(home, claude):
    done = home.json(*EXTRACT, "--model", "haiku", env={"ANTHROPIC_API_KEY": KEY})

    assert (done["candidates"]["items"][0]["content"], done["tokens"]) == ("Use Redis", {"input": 105, "output": 10})
    arguments = claude.noted("arguments").split("\0")
    assert {"--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"} < {*arguments}
    assert [arguments[arguments.index(flag) + 1] for flag in ("--tools", "--model")] == ["", "haiku"]
    assert {"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "AKW_DISABLE=1"} < set(claude.noted("env").split("\n"))
    assert (KEY in claude.noted("env"), claude.noted("files"), os.listdir(home.root / "tmp")) == (False, "", [])
    assert claude.noted("prompt").startswith("<transcript>\n/clear and read @main.go, with [REDACTED")


def test_distill_uses_a_key_only_if_there_is_no_login_and_says_so(home, akw, claude):
    home.converse("Always drain the queue first")
    claude.does(f'if [ -z "$ANTHROPIC_API_KEY" ]; then {NO_LOGIN}; fi; {ANSWERS}')

    result = akw("distill", "--provider", "claude-code", env={"ANTHROPIC_API_KEY": KEY})

    assert "not logged in, so it uses ANTHROPIC_API_KEY" in result.stderr
    assert "evidence: user  Drain the queue" in result.stdout


def test_each_failure_is_named(home, akw, claude):
    failures = {
        NO_LOGIN: "claude auth login",
        prints(is_error=False, result="Here is my view."): "did not answer with the JSON",
        prints(1, is_error=True, subtype="error_max_structured_output_retries"): "did not answer with the JSON",
        prints(1, is_error=True, stop_reason="refusal"): "the model refused",
        prints(1, is_error=True, subtype="success", api_error_status=429, result=f"No, {KEY}"): "usage is spent",
        "echo \"error: unknown option '--safe-mode'\" >&2; exit 1": "claude update",
        "echo Segmentation fault; exit 139": "code 139 and no result: Segmentation fault",
    }
    for script, said in failures.items():
        claude.does(script)
        stderr = akw(*EXTRACT, env={"ANTHROPIC_API_KEY": KEY}, code=1).stderr
        assert (said in stderr, KEY in stderr) == (True, False), stderr

    claude.does("exec sleep 30")
    assert "raise --timeout" in akw(*EXTRACT, "--timeout", 0.1, code=1).stderr
    assert "not installed" in akw(*EXTRACT, env={"PATH": str(home.root / "tmp")}, code=1).stderr
    assert not (home.project / "candidates.json").exists()


def test_it_runs_only_when_it_is_asked_for_and_can_do_the_work(akw, claude):
    assert "claude-code" in akw("ledger", "extract", "t.txt", code=1).stderr
    assert "is not set" in akw("ledger", "extract", "t.txt", "--provider", "anthropic", code=1).stderr
    assert "needs tools" in akw("analyze", "--provider", "claude-code", code=1).stderr
    assert "no --base-url" in akw(*EXTRACT, "--base-url", "http://127.0.0.1:1", code=1).stderr
    akw(*EXTRACT, "--dry-run")

    assert os.listdir(claude.folder) == ["claude"]
