import shutil

import pytest
from proposals import RULE, propose
from recording import say, times_said
from transcripts import claude_transcript

from akw.base.locations import Locations
from akw.work import extract
from akw.workspace import Workspace

pytestmark = pytest.mark.usefixtures("akw")


def keep(home, name="kept"):
    """Copy the vault. Returns the function that puts the copy back, in its place or over it."""
    shutil.copytree(home.vault, home.root / name)

    def put_back(*, over=False):
        if not over:
            shutil.rmtree(home.vault)
        shutil.copytree(home.root / name, home.vault, dirs_exist_ok=True)

    return put_back


def tombstones(home):
    return sorted(home.vault.glob("0_configs/tombstones/*.md"))


@pytest.mark.parametrize("over", [False, True])
def test_what_an_older_vault_brings_back_is_forgotten_again(home, over):
    say(home, "old", "A purged wren", "Done.", end=True)
    home.akw("archive", home.drafts()[0].relative_to(home.vault))
    say(home, "session-1", "Always drain the queue, said the kestrel", "Done.", end=True)
    propose(home, RULE, "--quote", "said the kestrel")
    say(home, "other", "Bill Zorblatt for the heron", "Done.", end=True)
    put_back = keep(home)
    home.akw("forget", "--session", "session-1", "--yes")
    home.akw("forget", "--matching", "Zorblatt", "--yes")
    home.akw("maintain", "purge", "--older-than-days", "0")
    written = [path.read_bytes() for path in tombstones(home)]
    put_back(over=over)
    say(home, "later", "A new crane", "Done.", end=True)

    assert "tombstones" in home.akw("doctor", code=1).stdout
    assert "3 tombstones" in home.akw("doctor", "--fix").stderr

    assert [path.read_bytes() for path in tombstones(home)] == written
    assert times_said(home, "kestrel", "Zorblatt", "wren", "crane") == [0, 0, 0, 1]
    assert times_said(home, "heron") != [0]
    assert home.files_holding("kestrel") + home.files_holding("Zorblatt") == []
    assert home.akw("doctor", "--fix").stderr == ""


def test_import_honours_a_lost_tombstone_and_not_one_that_was_deleted_by_hand(home):
    claude_transcript(home, "session-1", "A kestrel", "Done.")
    put_back = keep(home)
    home.akw("import")
    home.akw("forget", "--session", "session-1", "--yes")

    put_back()
    claude_transcript(home, "session-1", "A kestrel", "Done.", "More", "Done.")
    home.akw("import")
    assert home.drafts() == []
    assert "1 tombstone" in home.akw("doctor", "--fix", code=1).stderr  # The host's hooks are not installed.

    tombstones(home)[0].unlink()
    assert "tombstone" not in home.akw("doctor", "--fix", code=1).stderr
    claude_transcript(home, "session-1", "A kestrel", "Done.", "More", "Done.", "Again", "Done.")
    home.akw("import")
    assert times_said(home, "kestrel") == [1]


def test_a_tombstone_that_something_else_wrote_is_kept_from_the_next_draft_on(home):
    say(home, "first", "A wren", "Done.", end=True)
    put_back = keep(home)
    tombstone = home.write("0_configs/tombstones/t.md", "---\nsessions: [abc]\n---\nThis was Zorblatt.\n")
    say(home, "second", "A crane", "Done.", end=True)
    put_back()

    home.akw("doctor", "--fix")

    assert "abc" in tombstone.read_text()
    assert home.files_holding("Zorblatt") == []


@pytest.mark.parametrize("is_made_anew", [False, True])
def test_a_vault_from_before_the_first_draft_undoes_no_forget(home, is_made_anew):
    put_back = keep(home)
    claude_transcript(home, "session-1", "A kestrel", "Done.")
    home.akw("import")
    home.akw("forget", "--session", "session-1", "--yes")
    home.akw("forget", "--matching", "Zorblatt", "--yes")
    if is_made_anew:
        shutil.rmtree(home.vault)
        home.akw("init")
    else:
        put_back()
    claude_transcript(home, "session-1", "A kestrel", "Done.", "More", "Done.")
    (home.root / "talk.txt").write_text("We bill Zorblatt.")

    assert home.json("import", "--dry-run")["turns"] == 0
    with Workspace(Locations(str(home.data))) as space:
        assert extract.from_file(space, str(home.root / "talk.txt")) == "We bill [forgotten]."
    assert "2 tombstones" in home.akw("doctor", "--fix", code=1).stderr
    home.akw("import")
    assert home.files_holding("kestrel") == []
