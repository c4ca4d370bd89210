import json
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for claude is a shell script")

LATER_EVENTS = {"PostCompact", "StopFailure", "Interrupt"}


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


@pytest.fixture
def claude(home, akw, monkeypatch):
    made = Claude(home)
    monkeypatch.setenv("PATH", str(made.program.parent))
    return made


def test_only_events_that_the_version_knows_are_registered_and_doctor_follows_it(akw, claude):
    claude.becomes("2.1.100")
    akw("install")
    assert claude.later_events() == {"PostCompact", "StopFailure"}

    claude.becomes("2.2.0")
    assert "2.2.0 knows Interrupt" in akw("doctor").stdout
    akw("install")
    assert claude.later_events() == LATER_EVENTS

    claude.becomes("2.1.99")
    assert "2.1.99 does not know Interrupt" in akw("doctor", code=1).stdout
    assert "removed hooks for Interrupt" in akw("install").stdout


def test_a_version_that_is_too_old_is_refused_and_gets_its_settings_back(akw, claude):
    original = claude.settings.read_text()
    claude.becomes("2.2.0")
    akw("install")
    claude.becomes("2.0.30")

    assert "too old" in akw("doctor", code=1).stdout
    assert "2.0.30 is too old: akw needs 2.1." in akw("install", code=1).stderr
    assert claude.settings.read_text() == original


def test_without_an_answer_the_latest_sessions_tell_the_version_or_else_the_oldest_is_assumed(akw, claude):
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
    assert claude.later_events() == {"PostCompact", "StopFailure"}

    transcript.write_text('{"version": "2.0.30"}\n')
    akw("install")
    assert claude.later_events() == set()
