import contextlib
import json
import os
import select
import signal
import threading

import pytest
from search_pages import write_birds

from akw.base.locations import Locations
from akw.index import parts
from akw.search import warmup
from akw.vault.scan import scan

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")  # The test runner's threads.


@pytest.fixture
def locations(home, akw):
    write_birds(home)
    akw("reindex")
    return Locations(str(home.data))


@pytest.fixture
def fork_scan(locations, monkeypatch):
    """Starts a forked scan however small the index is, and returns once the child has begun to send its result."""
    monkeypatch.setattr(warmup, "WORTH_A_FORK", 0)
    children = []

    def start():
        take = warmup.scan_ahead(locations)
        forked = take.__self__
        children.append(forked._child)
        assert select.select([forked._reading], [], [], 60)[0]
        return take, forked._child

    yield start
    for child in children:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(child, os.WNOHANG)


def test_a_small_or_missing_index_is_not_worth_a_fork(home, locations):
    assert warmup.scan_ahead(locations) is None
    assert warmup.scan_ahead(Locations(str(home.root / "nowhere"))) is None


@needs_fork
def test_the_forked_scan_equals_a_plain_one_and_is_used_once(home, locations, fork_scan):
    (home.vault / "2_knowledges/folder.md").mkdir()
    home.write("2_knowledges/héron 鷺.md", "A heron.")
    (home.vault / "2_knowledges/link.md").symlink_to("raven.md")
    plain = scan(locations.vault)
    take, _ = fork_scan()
    home.write("2_knowledges/later.md", "Only a new scan sees this.")

    assert plain.skipped
    assert plain.links
    assert vars(take()) == vars(plain)
    assert "2_knowledges/later.md" in take().stamps


@needs_fork
@pytest.mark.parametrize("draft", ["session", "proposal"])
def test_the_forked_scan_is_dropped_when_a_draft_is_written_after_the_fork(home, akw, locations, fork_scan, draft):
    before = scan(locations.vault)
    take, _ = fork_scan()
    if draft == "session":
        home.converse("Where does the kestrel nest?")
    else:
        akw("propose", "The kestrel nests on the tower")

    found = take()

    assert vars(found) == vars(scan(locations.vault))
    assert any(path.startswith("1_drafts/") for path in found.stamps.keys() - before.stamps.keys())


@needs_fork
def test_the_scan_survives_a_child_that_is_killed_halfway_through_its_answer(home, locations, fork_scan):
    for number in range(1000):  # More than a pipe holds, so the child cannot finish until it is read.
        home.write(f"1_drafts/2_notes/{'long-name-' * 10}{number}.md", "")
    take, child = fork_scan()
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])

    assert vars(take()) == vars(scan(locations.vault))


def test_the_threads_connection_is_used_once(locations, monkeypatch):
    made = []
    connect = parts.connect

    def noting(folder):
        db = connect(folder)
        made.append((db, threading.current_thread()))
        return db

    monkeypatch.setattr(parts, "connect", noting)
    take = warmup.connect_ahead(locations)

    with take() as first, take() as second:
        assert [db for db, _ in made] == [first, second]
        assert [thread is threading.current_thread() for _, thread in made] == [False, True]
        assert first.execute("SELECT 1").fetchall() == [(1,)]


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_failure_on_the_thread_is_raised_to_whoever_takes_the_connection(locations, monkeypatch):
    def failing(folder):
        raise MemoryError("DuckDB cannot start")

    monkeypatch.setattr(parts, "connect", failing)
    take = warmup.connect_ahead(locations)

    with pytest.raises(MemoryError, match="cannot start"):
        take()


@needs_fork
def test_a_real_search_of_a_large_index_sees_edits_and_due_drafts(home, akw, locations):
    for number in range(8):
        home.write(f"2_knowledges/filler-{number}.md", "Some long filler text with nothing much inside.\n\n" * 15_000)
    akw("reindex")
    assert sum(file.stat().st_size for file in (home.data / "index/pages").iterdir()) > warmup.WORTH_A_FORK

    def found():
        ran = home.run("search", "kestrel", "--json")
        assert (ran.returncode, ran.stderr) == (0, "")
        return {hit["tier"] for hit in json.loads(ran.stdout)}

    home.write("2_knowledges/kestrel.md", "A kestrel.")
    assert found() == {"knowledge"}
    home.session().turn("Where does the kestrel nest?")
    assert found() == {"knowledge", "session_draft"}
