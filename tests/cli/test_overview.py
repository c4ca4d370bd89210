"""`akw` with no command."""

from recording import say, send
from terminal import on_80_columns

from akw.hosts.event import END, START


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


def test_a_conversation_is_listed_once_and_by_when_something_was_last_said(home, akw):
    say(home, "old", "Why do the workers crash?", "They run out of memory.", end=True, draft=False)
    for prompt in ("Write about herons", "Add a picture of one"):
        say(home, "new", prompt, "The post is written.", end=True, draft=False)
    for session_id in ["old", *(f"empty-{number}" for number in range(10))]:
        send(home, session_id, START)
        send(home, session_id, END)

    recent = on_80_columns(home).partition("Recent work")[2].splitlines()[1:4]

    assert [line.partition("claude")[2].split()[-1:] for line in recent] == [["herons"], ["crash?"], []]
