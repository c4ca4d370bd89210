import pytest

ESCAPES = ["\x1b]0;title\x07", "\x1b[2J", "\x1b[8m", "\x9b2J"]
COMMANDS = [
    ("review",),
    ("lint",),
    ("doctor",),
    ("reindex",),
    ("search", "quokka"),
    ("memory", "ls"),
    ("maintain", "stats", "--stale-days", "0"),
    ("forget", "--matching", "quokka", "--dry-run"),
]


@pytest.mark.parametrize("escape", ESCAPES)
def test_no_command_prints_an_escape_from_a_files_name(home, akw, monkeypatch, escape):
    monkeypatch.setattr("akw.cli.output._colour", lambda: True)
    for folder in ("1_drafts/2_knowledges", "2_knowledges"):
        home.write(f"{folder}/odd{escape}.md", "---\nstatus: pending\n---\n# Quokka\n\nA quokka, [[missing]].\n")

    printed = {command: home.akw(*command, code=int(command == ("lint",))).output for command in COMMANDS}

    assert [command for command, text in printed.items() if escape in text] == []
    assert "odd" in printed["review",]
    assert "\x1b[1m" in printed["review",]
