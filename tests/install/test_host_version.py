import json
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for claude is a shell script")

LATER_EVENTS = {"PostToolUseFailure", "PostCompact", "StopFailure", "Interrupt"}


class Claude:
    """A stand-in that only tells its version, alone on the search path."""

    def __init__(self, home):
        self.program = home.root / "bin/claude"
        self.settings = home.folder / ".claude/settings.json"
        self.program.parent.mkdir()
        self.settings.parent.mkdir()
        self.settings.write_text('{"permissions": {"deny": ["Read(./.env)"]}}')

    def becomes(self, version):
        self.program.write_text(f"#!/bin/sh\necho '{version} (Claude Code)'\n")
        self.program.chmod(0o755)

    def later_events(self):
        return LATER_EVENTS & set(json.loads(self.settings.read_text())["hooks"])

    def allowed(self):
        return json.loads(self.settings.read_text())["permissions"].get("allow", [])


@pytest.fixture
def claude(home, akw, monkeypatch):
    made = Claude(home)
    monkeypatch.setenv("PATH", str(made.program.parent))
    return made


def test_only_events_that_the_version_knows_are_registered_and_doctor_follows_it(akw, claude):
    claude.becomes("2.1.100")
    akw("install")
    assert claude.later_events() == LATER_EVENTS - {"Interrupt"}

    claude.becomes("2.2.0")
    assert "2.2.0 knows Interrupt" in akw("doctor").stdout
    akw("install")
    assert claude.later_events() == LATER_EVENTS

    claude.becomes("2.1.100")
    assert "2.1.100 does not know Interrupt" in akw("doctor", code=1).stdout
    assert "removed hooks for Interrupt" in akw("install").stdout


def test_a_version_that_is_too_old_is_refused_and_gets_its_settings_back(akw, claude):
    original = claude.settings.read_text()
    claude.becomes("2.2.0")
    akw("install")
    claude.becomes("2.0.30")

    assert "too old" in akw("doctor", code=1).stdout
    assert "2.0.30 is too old: akw needs 2.1." in akw("install", code=1).stderr
    assert claude.settings.read_text() == original


def test_without_an_answer_the_latest_sessions_tell_the_version_or_else_the_oldest_is_assumed(home, akw, claude):
    claude.becomes("2.2.0")
    akw("install")
    claude.becomes("no version")
    transcript = claude.settings.parent / "projects/shop/one.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text('{"version": "2.2.0"}\n{"type": "summary"}\n{"half')
    akw("install")
    assert claude.later_events() == LATER_EVENTS

    transcript.unlink()
    assert "may not know" in akw("doctor").stdout
    assert "version was not found" in akw("install").stdout
    assert claude.later_events() == LATER_EVENTS - {"Interrupt"}
    home.converse("Hello")
    assert "version was not found" in akw("doctor").stdout

    transcript.write_text('{"version": "2.0.30"}\n')
    shown = akw("install").stdout
    assert "  Past sessions ran 2.0.30. Put `claude` on PATH; run `akw install`.\n" in shown
    assert "too old" not in shown
    assert (claude.later_events(), claude.allowed()) == (set(), [])

    transcript.write_text('{"version": "2.2.0"}\n')
    assert "2.2.0 knows PostToolUseFailure, StopFailure" in akw("doctor").stdout
    akw("install")
    assert claude.later_events() == LATER_EVENTS


def test_nothing_is_pre_approved_in_a_version_that_would_not_ask_when_the_hook_says_so(akw, claude):
    claude.becomes("2.1.100")
    akw("install")
    allowed = claude.allowed()

    claude.becomes("2.1.99")
    assert "2.1.99 may run" in akw("doctor", code=1).stdout
    assert "2.1.99 may run" in akw("install").stdout
    assert claude.allowed() == []
    akw("doctor")

    claude.becomes("2.1.100")
    assert "can run akw's everyday commands unasked" in akw("doctor").stdout
    akw("install")
    assert claude.allowed() == allowed != []


def test_codex_without_the_subagent_hook_still_passes_and_gains_only_that(home, akw):
    hooks_file = home.folder / ".codex/hooks.json"
    hooks_file.parent.mkdir()
    akw("install", "--host", "codex")
    earlier = json.loads(hooks_file.read_text())["hooks"]
    del earlier["SubagentStart"]
    hooks_file.write_text(json.dumps({"hooks": earlier}))

    assert "no akw hook for SubagentStart" in akw("doctor").stdout
    told = akw("install", "--host", "codex").stdout

    assert "hooks for SubagentStart\n" in told
    assert "approve" in told
    assert earlier.items() < json.loads(hooks_file.read_text())["hooks"].items()


def test_a_note_that_holds_for_two_profiles_is_printed_once(home, akw, claude):
    work = home.folder / ".claude-work"
    work.mkdir()
    akw("install", "--host", "claude", env={"CLAUDE_CONFIG_DIR": str(work)})

    one_changed, none_changed = akw("install").stdout, akw("install").stdout

    assert [shown.count("version was not found") for shown in (one_changed, none_changed)] == [1, 1]
