import json
import os
import subprocess

import pytest
from search_pages import found_names, part_files, write_birds, write_note, write_worker_pages
from support import git


@pytest.fixture
def birds(home, akw):
    write_birds(home)


@pytest.fixture
def pages(home, akw):
    write_worker_pages(home)


def test_an_edit_a_rename_and_a_deletion_show_at_once(home, pages):
    page = home.write("2_knowledges/bird.md", "a heron")
    assert home.found("heron") == ["2_knowledges/bird.md"]
    before = page.stat()
    page.write_text("a raven")
    os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (home.found("heron"), home.found("raven")) == ([], ["2_knowledges/bird.md"])
    moved = page.rename(home.vault / "1_drafts/2_notes/bird.md")
    assert home.found("raven") == ["1_drafts/2_notes/bird.md"]
    moved.unlink()
    assert home.found("raven") == []
    assert len(part_files(home)) == 1


def test_the_index_persists_and_is_not_rewritten_without_cause(home, pages):
    home.found("workers")
    files = {path: path.stat().st_mtime_ns for path in (home.data / "index/pages").iterdir()}
    home.found("deploy")

    assert files
    assert files == {path: path.stat().st_mtime_ns for path in (home.data / "index/pages").iterdir()}


def test_search_works_in_a_read_only_data_folder_and_sees_new_pages(home, pages):
    home.found("workers")
    home.write("2_knowledges/new.md", "a heron")

    ran = home.run("search", "heron workers", "--json", prefix=home.read_only())

    assert (ran.stderr, len(json.loads(ran.stdout))) == ("", 3)


def test_a_large_build_is_written_as_several_parts(home, pages, monkeypatch):
    expected = home.json("search", "workers deploy")
    monkeypatch.setattr("akw.index.index._PART_PAGES", 3)
    home.akw("reindex", "--force")

    assert len(part_files(home)) > 2
    assert home.json("search", "workers deploy") == expected


def test_a_git_checkout_shows_at_once(home, birds):
    git(home.vault, "init", "-q", "-b", "main")
    git(home.vault, "add", ".")
    git(home.vault, "commit", "-qm", "Birds")
    write_note(home, "raven", "A jackdaw.")
    assert found_names(home, "jackdaw") == ["raven"]
    git(home.vault, "checkout", ".")

    assert (found_names(home, "jackdaw"), found_names(home, "dust")) == ([], ["raven"])


def test_an_index_of_another_format_is_replaced(home, birds):
    home.found("pool")
    (part,) = part_files(home)
    old = part.rename(part.with_name("old.v0.duckdb"))

    assert len(home.found("pool")) == 3
    assert not old.exists()


def test_sixteen_searches_during_edits_and_a_rebuild(home, birds):
    for number in range(1100):  # Enough for other processes to share the reading.
        write_note(home, f"many/{number}", f"Filler {number}.")
    searches = [home.start("search", "raven", "--json") for _ in range(16)]
    rebuild = home.start("reindex", "--force", stdout=subprocess.DEVNULL)
    number = 0
    while rebuild.poll() is None:
        write_note(home, f"many/{(number := number + 1) % 20}", f"Edit {number}.")
        home.run("status")

    for search in searches:
        out, err = search.communicate(timeout=120)
        assert (err, [hit["path"] for hit in json.loads(out)]) == (b"", ["2_knowledges/raven.md"])
    assert rebuild.communicate()[1] == b""
    assert len(home.found("filler edit", "--limit", 0)) == 1100
