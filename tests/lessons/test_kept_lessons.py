"""A lesson that is kept by other means than review, and what forgetting does to a kept one."""

import re

from recording import send
from support import git, properties

from akw.hosts.event import END, PROMPT, RECORD, REPLY, Entry

RULE = "We never bill Acme on Mondays."
TURN = "kestrel|heron"


def waiting_lesson(home):
    send(home, "a", RECORD, Entry(PROMPT, "Test the parser"), Entry(REPLY, "I patched the kestrel clock."))
    send(home, "a", RECORD, Entry(PROMPT, RULE), Entry(REPLY, "Swapped in a heron."))
    send(home, "a", END)
    (item,) = home.json("review")
    return item["path"]


def files_with(home, pattern):
    files = (path for path in home.data.rglob("*") if path.is_file())
    return [path.name for path in files if re.search(pattern.encode(), path.read_bytes(), re.IGNORECASE)]


def test_the_turn_of_a_lesson_that_is_moved_by_hand_is_not_guidance_nor_shared_nor_kept(home, akw):
    draft = waiting_lesson(home)
    text = home.read(draft)
    (home.vault / draft).unlink()
    moved = "2_knowledges/billing.md"
    git(home.root, "init", "-q", "--bare", "-b", "main", "remote.git")

    home.write(moved, text)
    assert moved not in akw("search", "heron").stdout
    assert "disagree" not in akw("lint").stdout
    guidance = akw("context").stdout.partition("Follow them")[2].partition("\n## ")[0]
    assert moved in guidance
    assert not re.search(TURN, guidance)

    home.write(moved, text)
    akw("sync", "--remote", home.root / "remote.git")
    shared = git(home.root / "remote.git", "log", "-p", "main")
    assert RULE in shared
    assert not re.search(TURN, shared + home.read(moved))

    home.write(moved, text)
    akw("forget", "--session", "a", "--yes")
    assert files_with(home, TURN) == []
    assert RULE in home.read(moved)


def test_remembering_a_waiting_lesson_accepts_it_and_history_forgets_its_turn(home, akw):
    waiting_lesson(home)

    done = home.json("remember", RULE)

    assert done["outcome"] == "accepted"
    assert done["path"].startswith("2_knowledges/preferences/")
    kept = properties(home.read(done["path"]))
    assert (kept["evidence"], kept["sessions"], len(kept["sources"])) == ("user", ["a"], 1)
    assert not re.search(TURN, home.read(done["path"]))
    akw("forget", "--session", "a", "--yes")
    assert files_with(home, TURN) == []


def test_a_kept_lesson_does_not_come_back_with_a_word_forgotten(home, akw):
    kept = home.json("promote", waiting_lesson(home))["path"]

    akw("forget", "--matching", "Acme", "--yes")
    assert home.json("review") == home.json("lessons") == []

    akw("memory", "rm", kept)
    archived = kept.replace("/preferences/", "/_archived/preferences/")
    assert f"akw memory rm {archived}" in akw("forget", "--matching", "Acme", "--yes").stdout
    akw("memory", "rm", archived)
    akw("forget", "--matching", "Acme", "--yes")
    assert files_with(home, "acme") == []
