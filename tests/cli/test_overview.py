"""`akw` with no command."""

from terminal import on_80_columns


def test_before_set_up_it_says_how_to_start_and_makes_nothing(home):
    assert "akw setup" in on_80_columns(home)
    assert not home.data.exists()


def test_it_shows_this_projects_work_what_waits_and_a_fault_and_changes_nothing(home, akw):
    blog = home.root / "blog"
    blog.mkdir()
    (home.folder / ".claude").mkdir()
    home.converse("Why do the workers crash?")
    home.converse("Write about herons", session_id="session-2", folder=blog)
    akw("propose", "Drain the queue before a deploy")
    akw("propose", "Posts need a picture", cwd=blog)
    akw("plan", "create", "--title", "Safe deploys")

    def stored():
        files = (path for path in home.data.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if not path.name.endswith(("-shm", "-wal"))}

    before = stored()
    here, outside = on_80_columns(home), on_80_columns(home, cwd=home.folder)

    for text in ("Why do the workers crash?", "Safe deploys", "Drain the queue", "Claude Code is not connected."):
        assert text in here
        assert text in outside
    for text in ("Write about herons", "Posts need a picture"):
        assert text not in here
        assert text in outside
    assert stored() == before
