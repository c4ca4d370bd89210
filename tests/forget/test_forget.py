import sqlite3

import pytest
from support import AGENT, git, repository
from transcripts import claude_transcript


def traces(home, text):
    return home.files_holding(text) + [path.name for path in home.data.rglob("*") if text in path.name.lower()]


def test_forgetting_a_session_asks_first_and_leaves_no_byte(home, akw):
    home.converse("Keep the heron", session_id="kept")
    home.converse("The albatross plan", "Yes, albatross.", "secret-session")
    home.converse("More albatross", session_id="secret-session")
    first, second = home.found("albatross")
    akw("memory", "update", first, "--content", home.read(first) + "My albatross remark.")
    akw("archive", second)
    reader = sqlite3.connect(home.data / "db/journal.db")  # It keeps the log from being merged away.
    reader.execute("SELECT 1 FROM turns").fetchall()

    assert first in akw("forget", "--session", "secret", "--dry-run").stdout
    assert first in akw("forget", "--session", "secret", stdin="n\n", code=1).stderr
    assert "--yes" in akw("forget", "--session", "secret", code=1).stderr
    assert "curator" in akw("forget", "--session", "secret", "--yes", env=AGENT, code=1).stderr
    assert traces(home, "albatross")
    akw("forget", "--session", "secret", stdin="y\n")

    assert traces(home, "albatross") == traces(home, "secret-session") == []
    assert len(home.found("heron")) == 1
    reader.close()


def test_a_name_goes_with_and_without_its_vowel_marks(home, akw):
    claude_transcript(home, "s", "اسأل مُحَمَّد الخَطِيب عن الفاتورة", "سألت محمـــد الخطيب. דוד, דָּוִד")
    akw("import")

    for name in ("محمد الخطيب", "דָּוִד"):
        assert home.found(name)
        akw("forget", "--matching", name, "--yes")
        assert home.found(name) == []
    assert traces(home, "مُحَمَّد") == []
    assert home.found("الفاتورة")


def test_forgetting_a_project_covers_history_that_was_never_imported(home):
    home.converse("The albatross")
    home.converse("The heron", session_id="other", folder=repository(home.root / "blog"))
    claude_transcript(home, "unimported", "An older albatross")

    assert home.json("forget", "--project", "shop", "--yes")["sessions"] == ["session-1"]
    home.akw("import")

    assert traces(home, "albatross") == []
    assert len(home.found("heron")) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Albatross",
        "albatross <b> #1 [[x]]",
        "a long name that a title cuts: the wandering albatross of the far southern sea",
    ],
)
def test_matching_replaces_just_that_text_everywhere_and_on_later_imports(home, akw, text):
    for name in ("plain", "edited", "archived"):
        session = home.session(name)
        session.prompt(f"Ask {text} about the {name} heron")
        session.tool("Bash", command=f"grep '{text}'")
        session.reply(f"{text.upper()} says hello.")
        session.end()
    edited = home.vault / home.found("edited")[0]
    edited.write_text(edited.read_text() + "\nMy remark.\n")
    akw("archive", home.found("archived")[0])
    akw("memory", "create", "--path", "1_drafts/2_notes/n.md", "--title", text, "--content", text, env=AGENT)
    claude_transcript(home, "plain", f"Ask {text} about the plain heron")
    claude_transcript(home, "later", f"{text} and the wren")

    akw("forget", "--matching", text, "--yes")
    assert traces(home, "albatross") == []
    akw("import")

    assert traces(home, "albatross") == []
    assert (len(home.found("heron", "-t", "all")), len(home.found("remark")), len(home.found("wren"))) == (3, 1, 1)
    assert home.sql("SELECT count(*) FROM entries WHERE text LIKE 'Ask [forgotten] about%'") == [(3,)]


def test_it_names_what_it_does_not_rewrite(home, akw):
    home.converse("The albatross")
    home.write("2_knowledges/rule.md", curated := f"From [[{home.drafts()[0].stem}]]: the albatross.")
    (home.data / "pending_prompt.txt").write_text("albatross")
    git(home.vault, "init", "-q")

    by_session = {each["path"] for each in home.json("forget", "--session", "session-1", "--dry-run")["remaining"]}
    by_text = {each["path"] for each in home.json("forget", "--matching", "albatross", "--yes")["remaining"]}

    assert by_session == {"2_knowledges/rule.md", str(home.vault / ".git")}
    assert by_text == by_session | {str(home.data / "pending_prompt.txt")}
    assert home.read("2_knowledges/rule.md") == curated


def test_unclear_requests_are_refused(akw):
    akw("forget", code=2)
    akw("forget", "--session", "a", "--project", "b", code=2)
    for option, value in (("--session", "nope"), ("--project", "nope"), ("--matching", "a")):
        assert len(akw("forget", option, value, "--yes", code=1).stderr.splitlines()) == 2


def test_a_session_can_be_named_by_its_page_and_the_plan_says_which_proposals_go(home, akw):
    home.converse("Always feed the heron")
    proposal = home.json("propose", "Feed the heron", "--quote", "feed the heron")["path"]
    (page,) = home.found("heron", "-t", "session_draft")
    akw("backup", "../b.zip")

    assert home.json("forget", "--session", page[-9:-3], "--dry-run")["sessions"] == ["session-1"]
    assert f"{proposal} (goes too)" in akw("forget", "--session", page, "--yes").stdout
    assert "brought that back" in akw("restore", "../b.zip", "--force").stderr


def test_a_copy_that_a_restore_set_aside_is_named(home, akw):
    home.converse("about the heron", session_id="w")
    akw("backup", "../b.zip")
    akw("restore", "../b.zip", "--force")

    remaining = [each["path"] for each in home.json("forget", "--session", "w", "--dry-run")["remaining"]]

    assert any("backup-before-restore" in path and path.endswith(".md") for path in remaining)


def test_forgetting_a_word_leaves_a_plan_its_file_names(home, akw):
    akw("plan", "create", "--title", "Queue", "--description", "A secret plan", "--spec", "A spec")

    akw("forget", "--matching", "plan", "--yes")

    assert home.json("plan", "get")["description"] == "A secret [forgotten]"
