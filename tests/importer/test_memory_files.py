"""Claude Code's notes and files of instructions, offered as proposals."""

import json
import os
import re

import pytest
from support import properties

from akw.importer import memory_items
from akw.markdown.page import parse_page
from akw.vault import found_page

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2
NOTE = """---
name: no-mocks
description: Tests hit a real database: never a mock
metadata:
  type: feedback
---
Integration tests must hit a real database.

**Why:** a mock hid a broken migration.
"""
INSTRUCTIONS = """# CLAUDE.md

This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.
@docs/more.md
<!-- a comment
- over lines -->
## Empty
## Testing
- Run the linter before
  every commit. <!-- aside -->
  - Also in CI.
- Seed it:

  ```sh
  # not a heading
  make seed
  ```

Never do these:
1. Edit generated files

Money is kept in cents.

Commands
--------
```sh
make up
```
"""


def waiting(home):
    return {path: path.read_text() for path in sorted((home.vault / "1_drafts").rglob("*.md")) if is_waiting(path)}


def is_waiting(path):
    return "status: pending" in path.read_text()


def page_with(home, words):
    (path,) = (path for path, text in waiting(home).items() if words in text)
    return path.relative_to(home.vault).as_posix()


def notes(config, folder, *, transcript=True, **texts):
    memory = config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / "memory"
    memory.mkdir(parents=True)
    for name, text in texts.items():
        (memory / f"{name}.md").write_text(text)
    if transcript:
        row = {"type": "user", "sessionId": folder.name, "cwd": str(folder), "timestamp": "2026-01-05T10:00:00Z"}
        row["message"] = {"role": "user", "content": "Add a basket page"}
        (memory.parent / f"{folder.name}.jsonl").write_text(json.dumps(row) + "\n")
    return memory


def test_a_file_is_split_into_items_with_their_context():
    assert [(item.heading, item.lead, item.text) for item in memory_items.of_instructions(INSTRUCTIONS)] == [
        ("Testing", "", "Run the linter before\nevery commit.\n- Also in CI."),
        ("Testing", "", "Seed it:\n\n```sh\n# not a heading\nmake seed\n```"),
        ("Testing", "Never do these:", "Edit generated files"),
        ("Testing", "", "Money is kept in cents."),
        ("Commands", "", "```sh\nmake up\n```"),
    ]


def test_notes_become_their_projects_proposals_once_and_stay_here(home, akw, monkeypatch):
    config = home.root / "config"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(config))
    index = f"# Memory\n- [No mocks](mocks.md) — a real database\n- mocks.md: again\n- Deploy with {TOKEN} on Fridays\n"
    memory = notes(config, home.root / "my.app-2", mocks=NOTE, MEMORY=index)
    notes(config, home.project, transcript=False, a="The basket lives in Redis.")
    notes(config, home.root / "client", a="The client is Acme.")
    notes(config, home.root / "lost", transcript=False, a="Nobody knows whose this is.")
    (home.folder / "notes").mkdir()
    (home.folder / "notes/me.md").write_text("The user reads German.")
    (config / "settings.json").write_text('{"autoMemoryDirectory": "~/notes"}')
    home.configure(ignore=["client"])

    assert home.json("import", "--dry-run")["proposals"] == 4
    assert home.json("import", "--host", "codex")["proposals"] == 0
    assert waiting(home) == {}
    assert home.json("import", "--project", "shop")["proposals"] == 1
    result = akw("import")

    assert "Made 3 proposals from 4 memory files" in result.stdout
    assert "its project is not known here" in result.stderr
    found = [properties(text) for text in waiting(home).values()]
    assert sorted((each.get("project") or each["scope"], each["kind"], each["evidence"]) for each in found) == [
        ("global", "fact", "none"),
        ("my.app-2", "fact", "none"),
        ("my.app-2", "preference", "none"),
        ("shop", "fact", "none"),
    ]
    assert all(found_page.stays_here(parse_page("a.md", text)) for text in waiting(home).values())
    assert home.files_holding(TOKEN) == home.files_holding("Acme") == []
    assert (memory / "MEMORY.md").read_text() == index
    assert home.json("import")["proposals"] == home.json("import", config)["proposals"] == 0
    akw("forget", "--project", "my.app-2", "--yes")
    assert home.files_holding("broken migration") == []
    (memory / "old.md").write_text("Invoices are numbered by year.")
    os.utime(memory / "old.md", (1e9, 1e9))
    assert home.json("import")["proposals"] == 0


def test_an_item_is_not_offered_again_after_a_decision_a_forget_or_a_rewording(home, akw):
    lines = [
        "Run the linter before every commit.",
        "Store money as whole cents in the ledger table.",
        "The staging host is called heron.",
        "The database is Postgres 15.",
        "Release branches are cut on Mondays.",
    ]
    home.write("1_drafts/3_intelligences/note.md", "A kestrel.\n")
    file = home.project / "AGENTS.md"
    file.write_text("".join(f"- {line}\n" for line in lines))
    home.write(
        "2_knowledges/release.md", "---\nproject: shop\n---\n# Releases\n\nRelease branches are cut on Mondays.\n"
    )
    assert home.json("import", file)["proposals"] == 4
    akw("promote", page_with(home, "linter"))
    akw("reject", page_with(home, "cents"))
    (home.vault / page_with(home, "heron")).unlink()
    akw("forget", "--matching", "kestrel", "--yes")

    assert home.json("import", file)["proposals"] == 0
    for old, new in [("Run the", "**Always** run the"), ("Store money", "Save money"), ("is called", "is known as")]:
        file.write_text(file.read_text().replace(old, new))
        assert home.json("import", file)["proposals"] == 0, new
        file.write_text(file.read_text().replace(new, old))
    file.write_text(file.read_text().replace("15", "16") + "- Logs go to stderr.\n- The mascot is a kestrel.\n")
    assert home.json("import", file)["proposals"] == 2


def test_what_another_machine_accepted_leaves_the_inbox(home, akw):
    file = home.folder / ".claude/CLAUDE.md"
    file.parent.mkdir()
    file.write_text("- Answer in British English.\n")
    akw("import", file)
    text = home.read(page_with(home, "scope: global"))
    home.write("2_knowledges/english.md", text.replace("pending", "accepted").replace("Answer in", "Spell as"))

    assert home.json("import", file)["proposals"] == 0
    assert waiting(home) == {}


@pytest.mark.parametrize("data", [b"", b"\xff\xfe\x00", b"---\n: [\n---\n", b"<!-- open\n- a rule here"])
def test_a_file_with_nothing_to_offer_is_no_error(home, akw, data):
    (home.project / "CLAUDE.md").write_bytes(data)

    assert home.json("import", "CLAUDE.md")["proposals"] == 0


def test_code_or_a_table_is_titled_by_what_it_holds(home, akw):
    code = "## Commands\n```sh\nmake test\n\nmake lint\n```\n"
    table = "## Misc\n| Job | Tool |\n|---|---|\n| types | `mypy` |\n| docs | sphinx |\n"
    (home.project / "CLAUDE.md").write_text(f"{code}{table}## Data\nSeed it:\n```\nbin/seed\n```\n")

    akw("import", "CLAUDE.md")

    assert sorted(item["title"] for item in home.json("review")) == [
        "Commands: make test; make lint",
        "Data: Seed it: bin/seed",
        "Misc: types, mypy; docs, sphinx",
    ]


def test_review_says_which_file_an_item_came_from(home):
    (home.project / "AGENTS.md").write_text("- Money is kept in cents.\n")
    home.akw("import", "AGENTS.md")

    assert [item["imported_from"] for item in home.json("review")] == ["AGENTS.md"]
    assert "from AGENTS.md" in home.akw("review").stdout
