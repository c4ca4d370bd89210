import shutil

from support import properties
from transcripts import claude_transcript

NOTE = "1_drafts/2_notes/n.md"


def test_forgetting_akws_own_words_leaves_every_page_sound(home, akw):
    words = ["Ted", "user", "agent", "summary", "Turn", "session", "pending", "2026", "shop", "queue", "decision"]
    said = "We said " + ", ".join(words)
    claude_transcript(home, "one", said)
    akw("import")
    akw("plan", "create", "--title", "Queue", "--name", "queue", "--spec", said)
    akw("plan", "approve")
    akw("task", "create", "--title", said)
    item = home.json("ledger", "add", "decision", f"{said} <b> #1", "--rationale", said)
    akw("ledger", "lock", item["id"])
    before = home.draft()

    for word in words:
        akw("forget", "--matching", word, "--yes")

    cleaned = "We said " + ", ".join(["[forgotten]"] * len(words))
    plan = home.json("plan", "get", "queue")
    assert (plan["status"], plan["approved"], plan["spec"].strip()) == ("active", True, cleaned)
    assert [(task["status"], task["title"]) for task in home.json("task", "list")] == [("pending", cleaned)]
    (item,) = home.json("ledger", "list")
    assert (item["status"], item["content"], item["rationale"]) == ("locked", f"{cleaned} <b> #1", cleaned)
    assert properties(home.draft()) == properties(before) | {"summary": f"Not finished: {cleaned}"}
    assert home.draft().partition("## Conversation")[2] == before.partition("## Conversation")[2].replace(said, cleaned)


def test_an_edited_draft_keeps_its_layout_wherever_it_is(home, akw):
    claude_transcript(home, "one", "The user asked for a summary of one turn")
    akw("import")
    text = home.draft() + "\nMy remark.\n"
    home.drafts()[0].unlink()
    moved = home.write("Clients/mine.md", text)

    for word in ("user", "summary", "turn"):
        akw("forget", "--matching", word, "--yes")

    left = "The [forgotten] asked for a [forgotten] of one [forgotten]"
    assert moved.read_text().replace(f'"{left}"', left) == text.replace(
        "The user asked for a summary of one turn", left
    )
    project_id = properties(text)["project_id"]
    akw("forget", "--project", project_id[:8], "--yes")
    claude_transcript(home, "older", "An older albatross")
    akw("import")
    assert (moved.exists(), home.drafts()) == (False, [])


def test_two_names_that_become_one_keep_their_own_links(home, akw):
    home.write("1_drafts/2_notes/Zorblatt.md", "First")
    home.write("1_drafts/2_researches/zorblatt.md", "Second")
    home.write(NOTE, "[[Zorblatt|Zorblatt]] and [[1_drafts/2_researches/zorblatt]]")

    akw("forget", "--matching", "zorblatt", "--yes")

    assert home.read(NOTE) == "[[forgotten|forgotten]] and [[1_drafts/2_researches/forgotten-2]]"
    assert home.read("1_drafts/2_researches/forgotten-2.md") == "Second"


def test_the_preview_shows_matches_and_reaches_a_linked_vault(home, akw):
    shutil.move(home.vault, home.root / "Obsidian")
    home.vault.symlink_to(home.root / "Obsidian")
    home.write("2_knowledges/client.md", "Ted pays.")
    home.write(NOTE, '---\nwho: "A\\nTed" # ask ted\nstatus: ted\n---\nWe started with TED today.\n')

    plan = home.json("forget", "--matching", "Ted", "--dry-run")
    assert plan["samples"][0] == {"where": NOTE, "match": "TED", "context": "We started with TED today."}
    assert [trace["path"] for trace in plan["remaining"]] == ["2_knowledges/client.md", NOTE]
    assert "with TED today" in akw("forget", "--matching", "Ted", stdin="y\n").stderr

    left = '---\nwho: "A\\n[forgotten]" # ask [forgotten]\nstatus: ted\n---\nWe started with [forgotten] today.\n'
    assert home.read(NOTE) == left


def test_a_conflict_copy_stays_one(home, akw):
    home.write("1_drafts/2_notes/a-conflict.sync-conflict-20260504-090000-ABC.md", "Text")

    akw("forget", "--matching", "conflict", "--yes")

    assert home.read("1_drafts/2_notes/a-forgotten.sync-conflict-20260504-090000-ABC.md") == "Text"
