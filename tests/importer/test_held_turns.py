import shutil

import pytest
from recording import say, times_said
from support import FIXTURES
from transcripts import claude_rows, claude_transcript, write_lines


def test_without_the_journal_an_import_adds_just_what_the_pages_lack(home, akw):
    marked_up = "# Why <b> & [[wren]]?\n\n```sh\nls\n```\n> quoted ^turn-9"
    before = [marked_up, "A lock.", "continue", "Done.", "And the robin?"]
    say(home, "s", *before)
    shutil.rmtree(home.data / "db")
    say(home, "s", "continue", "Done.", end=True)
    claude_transcript(home, "s", *before, "A port.", "And the finch?", "A disk.", "continue", "Done.")

    assert home.json("import")["turns"] == 2
    for _ in range(2):
        assert times_said(home, "A lock.", "robin", "A port.", "finch", "Done.") == [1, 1, 1, 1, 2]
        shutil.rmtree(home.data / "db")
        assert home.json("import")["turns"] == 0


@pytest.mark.parametrize("was_drafted", [True, False])
def test_an_older_journal_doubles_no_turn(home, akw, was_drafted):
    texts = ["wren", "A lock.", "robin", "A port.", "finch", "A disk."]
    say(home, "s", *texts[:2], draft=was_drafted)
    shutil.copytree(home.data / "db", home.root / "older")
    say(home, "s", *texts[2:4], end=True)
    shutil.rmtree(home.data / "db")
    shutil.copytree(home.root / "older", home.data / "db")
    claude_transcript(home, "s", *texts)

    akw("import")
    home.found("finch")
    say(home, "s", "heron", "A key.", end=True)

    assert times_said(home, *texts, "heron") == [1] * 7


def test_a_page_that_was_moved_and_edited_still_counts(home, akw):
    texts = ["Why does the wren not start?", "A lock was left behind.", "And the robin, what of it?", "A bad port."]
    say(home, "s", *texts, end=True)
    (draft,) = home.drafts()
    home.write("1_drafts/2_notes/mine.md", draft.read_text().replace("wren", "bird").replace("A bad port", "Unknown"))
    draft.unlink()
    shutil.rmtree(home.data / "db")
    claude_transcript(home, "s", *texts)

    assert home.json("import")["turns"] == 0


def test_every_hosts_pages_are_known_again(home, akw):
    paths = [path for kind in ("transcript", "rollout", "chat") for path in (FIXTURES / "hosts").glob(f"*-{kind}*")]
    assert home.json("import", *paths)["turns"] > 5
    shutil.rmtree(home.data / "db")

    assert home.json("import", *paths)["turns"] == 0


def test_a_reply_is_known_again_though_its_page_labels_its_code(home):
    rows = claude_rows(
        "s", home.project, [("user", "List"), ("assistant", "Looking."), ("assistant", "```\nls\n```\nOK")]
    )
    path = write_lines(home.root / "s.jsonl", rows)
    home.akw("import", path)
    shutil.rmtree(home.data / "db")

    assert home.json("import", path)["turns"] == 0
