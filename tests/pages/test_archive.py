import os

from sample_pages import RULE

from akw.base import clock


def archived(home, prompt, session_id):
    home.converse(prompt, session_id=session_id)
    return home.json("archive", home.found(prompt)[0])["target"]


def test_an_archived_draft_leaves_default_search_and_can_come_back(home):
    target = archived(home, "heron", "a")

    assert target.startswith("1_drafts/_archived/sessions__20")
    assert (home.found("heron"), home.found("heron", "-t", "session_archived")) == ([], [target])
    home.akw("archive", target, code=1)
    home.akw("memory", "undo")
    assert len(home.found("heron")) == 1


def test_purge_counts_from_archiving_keeps_what_is_cited_and_takes_the_turns(home):
    fresh, old, cited = (
        archived(home, bird, name) for bird, name in (("wren", "a"), ("albatross", "b"), ("robin", "c"))
    )
    os.utime(home.vault / fresh, (0, 0))
    home.sql("UPDATE archived SET at = ? WHERE path <> ?", clock.ago(days=400), fresh)
    home.write(RULE, f"See [[{cited.rpartition('__')[2][:-3]}#^turn-1|the session]].")
    assert home.found("albatross", "-t", "all") == [old]

    assert home.json("maintain", "purge", "--dry-run")["purged"] == [old]
    assert (home.vault / old).exists()
    done = home.json("maintain", "purge")

    assert (done["purged"], done["kept_cited"]) == ([old], [cited])
    assert home.sql("SELECT text FROM entries WHERE kind = 'prompt'") == [("wren",), ("robin",)]
    assert home.json("memory", "history")[0]["action"] == "delete"
    assert home.found("albatross", "-t", "all") == []
    home.akw("maintain", "purge", "--older-than-days", "-1", code=2)


def test_a_draft_that_is_moved_by_hand_is_noticed(home, akw):
    home.converse("heron")
    (draft,) = home.drafts()
    os.utime(draft, (0, 0))
    draft.rename(home.vault / "1_drafts/_archived" / draft.name)

    assert home.akw("reindex").stdout.endswith(" pages.\ndraft_state: 0 rebuilt, 1 reconciled.\n")
    assert home.json("maintain", "purge")["purged"] == []
    assert len(home.json("maintain", "purge", "--older-than-days", 0)["purged"]) == 1
    assert home.json("groups") == []
