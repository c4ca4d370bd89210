from sample_pages import NOTE, RULE, create


def test_every_change_can_be_shown_and_undone_in_turn(home, akw):
    original = b"\xff\xfe" + "One.\r\n".encode("utf-16-le")
    home.write(RULE, original)
    akw("memory", "update", RULE, "--content", "Two.\n")
    assert "-One.\n+Two.\n" in akw("memory", "diff", RULE).stdout
    assert akw("memory", "rm", RULE).stdout == f"Deleted: {RULE}\n"
    create(akw)

    akw("memory", "undo")
    assert not (home.vault / NOTE).exists()
    akw("memory", "undo")
    assert home.read(RULE) == "Two.\n"
    akw("memory", "undo", RULE)
    assert (home.vault / RULE).read_bytes() == original
    assert "no change" in akw("memory", "undo", code=1).stderr
    akw("memory", "undo", home.json("memory", "history")[0]["id"][:8])
    assert home.read(RULE) == "Two.\n"


def test_undo_does_not_overwrite_a_later_edit_unless_forced(home, akw):
    home.write(RULE, "One.")
    akw("memory", "update", RULE, "--content", "Two.")
    home.write(RULE, "Mine.")

    assert "was changed" in akw("memory", "undo", code=1).stderr
    akw("memory", "undo", "--force")
    assert home.read(RULE) == "One."
    assert "-Mine." in home.json("memory", "diff", home.json("memory", "history")[0]["id"])["diff"]


DEPLOY = "# Deploy\n\nDrain the queue before a deploy, and wait for the workers to finish what they hold.\n"
LUNCH = "# Lunch\n\nThe canteen serves soup on Mondays, and closes at two on every other day.\n"
MOVED = "2_knowledges/moved.md"


def story(home, path):
    """A page's history, newest first, with what happened outside akw in its place."""
    told = [(edit["afterwards"], edit["action"]) for edit in home.json("memory", "history", path)]
    return [word.removesuffix(" outside akw") for pair in told for word in pair if word]


def test_history_follows_a_page_that_is_edited_and_renamed_on_disk(home, akw):
    home.write(RULE, DEPLOY)
    akw("memory", "update", RULE, "--content", DEPLOY + "One.\n")
    home.write("2_knowledges/copy.md", home.read(RULE))
    assert (story(home, RULE), story(home, "2_knowledges/copy.md")) == (["update"], [])
    (home.vault / "2_knowledges/copy.md").unlink()
    home.write(RULE, DEPLOY + "Mine.\n")
    assert "edited outside akw" in akw("memory", "diff", RULE).stderr
    akw("memory", "update", RULE, "--content", DEPLOY + "Two.\n")
    (home.vault / RULE).rename(home.vault / MOVED)
    assert story(home, MOVED) == ["Renamed", "update", "Edited", "update"]
    assert story(home, RULE)[0] == "Renamed or deleted"

    home.write(RULE, LUNCH)
    assert story(home, RULE) == []
    assert "Replaced outside akw" in akw("memory", "undo", RULE, "--force", code=1).stderr
    assert "+Two." in akw("memory", "diff", MOVED).stdout
    akw("memory", "undo")
    assert (home.read(MOVED), home.read(RULE)) == (DEPLOY + "Mine.\n", LUNCH)
    akw("memory", "undo", MOVED, "--force")
    assert (home.read(MOVED), home.read(RULE)) == (DEPLOY, LUNCH)

    (home.vault / MOVED).unlink()
    home.write(NOTE, DEPLOY + "Moved again, with more to say.\n")
    assert story(home, NOTE)[:4] == ["Renamed and edited", "update", "update", "Renamed"]


def test_a_new_page_does_not_inherit_and_a_moved_one_keeps_its_history(home, akw):
    create(akw, NOTE, DEPLOY)
    moved = home.json("promote", NOTE)["path"]
    create(akw, NOTE, LUNCH)
    assert story(home, moved)[-1] == "create"
    assert story(home, NOTE) == ["create"]
    akw("memory", "rm", moved)
    akw("memory", "undo")
    assert story(home, moved)[:3] == ["create", "delete", "update"]
    akw("memory", "rm", moved)
    home.write(moved, "# Another\n\nWritten by hand.\n")
    assert story(home, moved) == []


def test_what_akw_rewrites_by_itself_is_not_a_change_from_outside(home, akw):
    for session_id in ("one", "two"):
        session = home.session(session_id)
        session.turn("Always drain the queue")
        proposal = home.json("propose", "Drain the queue", "--quote", "drain the queue", env=session.shell)["path"]
        session.turn("Thanks")
        session.end()
    draft = home.found("thanks")[0]
    assert [word for word in story(home, proposal) + story(home, draft) if word.istitle()] == []

    home.write(draft, home.read(draft) + "\nMy remark.\n")
    assert story(home, draft) == ["Edited", "create"]
    home.write(draft, LUNCH)
    assert story(home, draft) == []
