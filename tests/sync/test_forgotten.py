import shutil

import pytest
from machines import edit, sync
from support import git


def test_what_is_forgotten_goes_from_the_other_machine(pair, remote):
    a, b = pair
    b.converse("about the kestrel", session_id="second")
    b.converse("the word jackdaw is private", session_id="third")
    b.akw("sync", "--sessions")
    a.akw("sync")
    kept = str(b.drafts()[1].relative_to(b.vault))
    edit(b, "## Summary", "My note.\n\n## Summary", kept)
    for arguments in (["--session", "others"], ["--session", "second"], ["--matching", "jackdaw"]):
        a.akw("forget", *arguments, "--yes")

    assert sync(a, b)[1]["awaiting_confirmation"] == [kept]
    assert (b.files_holding("private heron"), b.files_holding("jackdaw"), a.found("kestrel")) == ([], [], [])
    assert [(item["kind"], item["path"]) for item in b.json("review")] == [("forgotten_session", kept)]
    assert "kestrel" not in git(remote, "ls-tree", "-r", "trunk")


@pytest.mark.parametrize("choice", ["--sessions", "--no-sessions"])
def test_what_a_session_says_after_it_was_forgotten_is_kept(pair, choice):
    a, b = pair
    a.converse("about the raven")
    for machine in pair:
        machine.akw("sync", choice)
    a.akw("forget", "--session", "session-1", "--yes")
    a.converse("resumed about the giraffe")

    sync(a, b)

    assert [len(machine.found("giraffe")) for machine in pair] == [1, choice == "--sessions"]
    assert a.found("raven") == b.found("raven") == []
    assert a.json("status")["turns"] == 1


def test_an_edit_that_was_pushed_still_makes_forgetting_wait_for_its_author(pair):
    a, b = pair
    a.converse("about the raven")
    for machine in pair:
        machine.akw("sync", "--sessions")
    (path,) = b.found("raven")
    edit(b, "Done.", "Done. My own note.", path)
    b.akw("sync")
    a.akw("forget", "--session", "session-1", "--yes")

    sync(a, b)

    assert "My own note" in b.read(path)
    assert ([item["kind"] for item in b.json("review")], a.found("raven")) == (["forgotten_session"], [])


def test_forgotten_text_leaves_links_and_properties_sound_on_every_machine(pair, remote):
    a, b = pair
    a.converse("Always bill Acme Corp in euros")
    a.akw("propose", "Acme Corp pays in euros", "--quote", "bill acme corp in euros")
    a.akw("plan", "create", "--title", "Billing")
    a.akw("ledger", "add", "decision", "Acme Corp pays net 30")
    for machine in pair:
        machine.akw("sync", "--sessions")
    b.akw("forget", "--matching", "Acme Corp", "--yes")
    b.akw("sync")

    assert "for good" in a.akw("sync", "--dry-run").stderr
    assert "was forgotten on another machine" in a.akw("sync").stderr
    sync(b, a)

    for machine in pair:
        assert "error" not in machine.akw("lint").stdout.replace("0 errors", "")
        assert "broken-link" not in machine.akw("lint").stdout
        shutil.rmtree(machine.vault / ".git")
        assert machine.files_holding("acme") == []
    assert "acme" not in git(remote, "archive", "trunk").lower()


def test_forgetting_reaches_history_and_moved_drafts_on_the_other_machine(pair):
    a, b = pair
    note = "1_drafts/2_notes/n.md"
    b.akw("memory", "create", "--path", note, "--title", "Billing", "--content", "Bill ÉMILE\nZorblatt.")
    b.found("billing")
    b.akw("memory", "update", note, "--content", "Bill nobody.")
    b.drafts()[0].rename(b.vault / "mine.md")
    b.akw("sync", "--sessions")
    a.akw("sync", "--sessions")
    a.akw("forget", "--matching", "émile zorblatt", "--yes")
    a.akw("forget", "--session", "others", "--yes")

    a.akw("sync")
    curated = b.write("2_knowledges/client.md", "Émile Zorblatt pays.")
    assert "does not rewrite: 2_knowledges/client.md" in b.akw("sync").stderr
    curated.unlink()

    b.akw("memory", "undo", note)
    assert "Bill [forgotten]." in b.read(note)
    shutil.rmtree(b.vault / ".git")
    assert b.files_holding("zorblatt") == b.files_holding("private heron") == []
