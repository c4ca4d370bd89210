import shutil

import pytest
from machines import PAGE, edit, pages, sync
from recording import say
from support import Home


@pytest.fixture
def pair(home, akw, remote):
    """Two machines that share one page, set up without hooks or projects."""
    (home.root / "other").mkdir()
    other = Home(home.root / "other")
    other.akw("init")
    home.write(PAGE, "one\n")
    for machine in (home, other):
        machine.akw("sync", "--remote", remote)
    return home, other


def add(machine, number, folder="2_knowledges", head=""):
    return [machine.write(f"{folder}/p{n}.md", f"{head}# {folder} {n}\n\nA fact about it.\n") for n in range(number)]


def put_back(machine, copy):
    for path in machine.vault.iterdir():
        if path.name != ".git" or (copy / ".git").exists():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.copytree(copy, machine.vault, dirs_exist_ok=True, copy_function=shutil.copy)


@pytest.mark.parametrize("with_git", [False, True])
def test_an_older_copy_takes_nothing_from_other_machines(pair, with_git):
    a, b = pair
    shutil.copytree(a.vault, a.root / "old", ignore=None if with_git else shutil.ignore_patterns(".git"))
    edit(b, "one", "newer")
    b.write("0_configs/tombstones/t.md", "---\nsessions: [abc]\n---\n")
    b.akw("sync")
    a.akw("sync")
    newer = pages(b)
    put_back(a, a.root / "old")

    if not with_git:
        older = pages(a)
        assert "--keep-pages" in a.akw("sync", code=1).stderr
        assert pages(a) == older
    a.akw("sync", *([] if with_git else ["--keep-pages"]))
    b.akw("sync")

    assert pages(a) == pages(b) == newer


def test_both_machines_are_asked_and_the_removal_can_be_undone(pair):
    a, b = pair
    files = add(a, 3)
    tombstone = a.write("0_configs/tombstones/t.md", "---\nsessions: [abc]\n---\n")
    a.akw("sync")
    b.akw("sync")
    whole = pages(b)
    for file in (*files[1:], tombstone):
        file.unlink()
    files[0].write_bytes(b"")

    assert "will ask" in a.akw("sync", "--dry-run").stderr
    assert "3 files on every other machine" in a.akw("sync", code=1).stderr
    a.akw("sync", "--yes")
    assert "3 files here" in b.akw("sync", code=1).stderr
    assert pages(b) == whole
    assert len(b.json("sync", "--yes")["removed"]) == 3
    b.akw("memory", "undo")
    b.akw("sync")
    a.akw("sync")

    assert pages(a) == pages(b) == whole


def test_the_receiver_can_keep_the_pages_for_everyone(pair):
    a, b = pair
    add(a, 30, "2_knowledges/others")
    files = add(a, 11)
    a.akw("sync")
    b.akw("sync")
    for file in files:
        file.unlink()
    a.akw("sync", "--yes")

    b.akw("sync", code=1)
    b.akw("sync", "--keep-pages")
    a.akw("sync")

    assert all(file.exists() for file in files)


def test_pages_set_back_by_hand_stop_a_sync(pair):
    a, _ = pair
    files = add(a, 3)
    a.akw("sync")
    for file in files:
        file.write_text("Newer.\n")
    a.akw("sync")
    add(a, 3)

    a.akw("sync", code=1)


def test_ordinary_curation_is_not_asked_about_and_history_keeps_nothing_purged(pair):
    a, b = pair
    moved = add(a, 12)
    deleted = add(a, 2, "2_knowledges/stale")
    add(a, 12, "1_drafts/_archived", head="---\nnote: a purged heron\n---\n")
    a.akw("sync", "--sessions")
    b.akw("sync", "--sessions")
    for file in moved:
        file.with_name(f"new-{file.name}").write_text(file.read_text() + "More.\n")
    for file in moved + deleted:
        file.unlink()
    a.akw("maintain", "purge", "--older-than-days", 0)

    assert sync(a, b)[1]["removed"] == ["2_knowledges/stale/p0.md", "2_knowledges/stale/p1.md"]
    assert pages(a) == pages(b)
    assert b.files_holding("purged heron") == []


def test_a_draft_that_sync_removed_leaves_history_when_it_is_forgotten(pair):
    a, b = pair
    a.converse("about the kestrel")
    a.akw("sync", "--sessions")
    b.akw("sync", "--sessions")
    a.drafts()[0].unlink()
    a.akw("sync")
    assert len(b.json("sync")["removed"]) == 1

    a.akw("forget", "--session", "session-1", "--yes")
    a.akw("sync")
    b.akw("sync")

    assert b.sql("SELECT count(*) FROM edits WHERE instr(before, 'kestrel')") == [(0,)]


@pytest.mark.parametrize("forgotten_here", [True, False])
def test_a_forgotten_draft_in_an_older_copy_is_no_page_to_keep(pair, forgotten_here):
    a, b = pair
    say(a, "session-1", "A kestrel", "Done.", end=True)
    a.akw("sync", "--sessions")
    b.akw("sync", "--sessions")
    shutil.copytree(a.vault, a.root / "old", ignore=shutil.ignore_patterns(".git"))
    (a if forgotten_here else b).akw("forget", "--session", "session-1", "--yes")
    b.akw("sync")
    a.akw("sync")
    put_back(a, a.root / "old")

    a.akw("sync")

    assert a.drafts() == []
    assert a.json("review") == []
    a.akw("doctor")
