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
