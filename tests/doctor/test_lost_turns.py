import shutil
import time

import pytest
from recording import say, send, times_said

from akw.hosts.event import RECORD, REPLY, Entry


def keep(home, part="memory", copy=shutil.copy2):
    """Copy a part of the data folder. Returns the function that puts the copy back."""
    kept = home.root / f"kept-{time.time_ns()}"
    shutil.copytree(home.data / part, kept)

    def put_back():
        shutil.rmtree(home.data / part)
        shutil.copytree(kept, home.data / part, copy_function=copy)

    return put_back


def fix(home):
    """What `--fix` says. Doctor finds a problem before it only if it does something, and none after it."""
    home.akw("doctor", code=1)
    said = home.akw("doctor", "--fix").stderr
    assert home.akw("doctor", "--fix").stderr == ""
    return said


def draft_of(home, word):
    return next(path for path in home.drafts() if word in path.name)


def as_release_0_3_0_left_it(home):
    home.sql("DELETE FROM notes WHERE key = 'draft_tally'")
    for path in home.vault.glob("1_drafts/.journal-*"):
        path.unlink()


def test_an_older_vault_gets_its_missing_and_its_shorter_drafts_back(home, akw):
    say(home, "deleted", "wren", "one", end=True)
    draft_of(home, "wren").unlink()
    say(home, "grown", "robin", "two", "finch")
    put_back = keep(home)
    send(home, "grown", RECORD, Entry(REPLY, "three"))
    say(home, "grown", "heron", "four", end=True)
    say(home, "new", "stork", "five", end=True)
    put_back()
    say(home, "after", "crane", "six", end=True)

    said = fix(home)

    assert "Drafted 3 turns again" in said
    assert draft_of(home, "robin").name in said
    assert draft_of(home, "stork").name in said
    assert times_said(home, "wren", "robin", "finch", "three", "heron", "stork", "crane") == [0, 1, 1, 1, 1, 1, 1]
    assert len(home.drafts()) == 3


def test_a_lost_vault_is_drafted_again_as_often_as_it_is_lost(home, akw):
    say(home, "a", "wren", "one", end=True)
    shutil.rmtree(home.vault)
    akw("init")
    say(home, "b", "robin", "two", end=True)
    put_back = keep(home)
    fix(home)
    put_back()
    fix(home)
    shutil.rmtree(home.vault)
    fix(home)
    assert times_said(home, "wren", "robin") == [1, 1]

    draft_of(home, "wren").unlink()
    assert akw("doctor", "--fix").stderr == ""


@pytest.mark.parametrize("is_old", [False, True])
def test_what_a_person_deleted_moved_or_cut_stays_so(home, akw, is_old):
    for bird in ("wren", "robin", "finch", "heron"):
        say(home, bird, bird, "one", f"more {bird}", "two", end=True)
    if is_old:
        as_release_0_3_0_left_it(home)
    cut = draft_of(home, "wren")
    cut.write_text(cut.read_text().partition("\n### Turn 2")[0].replace("turn_count: 2", "turn_count: 1"))
    draft_of(home, "robin").rename(home.vault / "1_drafts/2_notes/mine.md")
    draft_of(home, "finch").unlink()
    draft_of(home, "heron").unlink()

    assert akw("doctor", "--fix").stderr == ""
    shutil.rmtree(cut.parent)
    assert akw("doctor", "--fix").stderr == ""


def test_an_older_page_that_was_then_edited_is_kept_and_continued(home, akw):
    say(home, "a", "wren", "one")
    put_back = keep(home)
    say(home, "a", "robin", "two", end=True)
    put_back()
    draft = draft_of(home, "wren")
    draft.write_text(edited := draft.read_text() + "\nMy remark.\n")

    fix(home)

    assert draft.read_text() == edited
    assert times_said(home, "wren", "robin") == [1, 1]


@pytest.mark.parametrize("copy", [shutil.copy2, shutil.copy])
def test_file_times_show_that_a_vault_of_release_0_3_0_went_back(home, akw, copy):
    say(home, "a", "wren", "one", end=True)
    as_release_0_3_0_left_it(home)
    put_back = keep(home, copy=copy)
    time.sleep(0.05)
    say(home, "b", "robin", "two", end=True)
    as_release_0_3_0_left_it(home)
    put_back()
    say(home, "c", "finch", "three", end=True)

    fix(home)

    assert times_said(home, "wren", "robin", "finch") == [1, 1, 1]


@pytest.mark.parametrize("older", ["vault", "journal"])
def test_what_was_forgotten_or_purged_is_not_drafted_again(home, akw, older):
    put_vault_back = keep(home)
    for bird in ("wren", "robin", "finch"):
        say(home, f"session-{bird}", f"{bird} and heron", "one", end=True)
    put_journal_back = keep(home, "db")
    akw("forget", "--session", "session-wren", "--yes")
    akw("archive", draft_of(home, "robin").relative_to(home.vault))
    akw("maintain", "purge", "--older-than-days", "0")
    akw("forget", "--matching", "heron", "--yes")
    if older == "vault":
        put_vault_back()
    else:
        put_journal_back()
        assert akw("doctor", "--fix").stderr == ""
        shutil.rmtree(home.vault / "1_drafts")

    assert "heron" not in fix(home)

    assert times_said(home, "wren", "robin", "finch", "heron") == [0, 0, 1, 0]


def test_an_older_journal_does_not_draft_a_session_that_was_forgotten_since(home, akw):
    say(home, "session-wren", "wren", "one", draft=False)
    put_back = keep(home, "db")
    akw("forget", "--session", "session-wren", "--yes")
    put_back()

    say(home, "session-robin", "robin", "two")

    assert times_said(home, "wren", "robin") == [0, 1]
