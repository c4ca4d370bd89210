import json
import marshal
import re
import shutil
import socket
from contextlib import closing

import pytest

from akw.base.locations import Locations
from akw.briefing import recall
from akw.rules import cache
from akw.watch import client
from akw.watch.prompts import Prompts
from akw.watch.resident import Resident

PROMPT = "the workers crash after each deploy"


@pytest.fixture
def watcher(home, akw):
    home.write("2_knowledges/crash.md", "# Workers crash after deploy\n\nThe pool opens before the fork.\n")
    home.converse("why do the workers stall")
    with home.watching() as process:
        yield process


def served(home, *arguments):
    """What the watcher itself answers."""
    out, _ = client.search(str(home.data / "watch.sock"), [*arguments, "--json"])
    return [hit["path"] for hit in json.loads(out)]


def test_results_are_the_same_with_and_without_it(home, watcher):
    asked = [["workers"], ["wrokers", "--json"], ["pool", "--explain"], ["x", "-t", "nope"], ["--limit"]]
    assert served(home, "fork") == ["2_knowledges/crash.md"]
    watched = [vars(home.run("search", *arguments)) for arguments in asked]
    watcher.kill()
    watcher.wait()

    assert (home.data / "watch.sock").stat().st_mode & 0o077 == 0
    assert [vars(home.run("search", *arguments)) for arguments in asked] == watched


def test_a_change_just_before_a_search_is_found(home, watcher):
    for number in range(15):
        page = home.write(f"2_knowledges/{number % 3}/new/page.md", f"word{number}x")
        assert served(home, f"word{number}x") == [f"2_knowledges/{number % 3}/new/page.md"]
    page.parent.rename(home.vault / "2_knowledges/moved")
    assert served(home, "word14x") == ["2_knowledges/moved/page.md"]
    (home.vault / "2_knowledges/moved/page.md").unlink()
    assert served(home, "word14x") == []
    home.session("live").turn("about the kestrel")
    assert len(served(home, "kestrel")) == 1


def test_it_survives_a_replaced_vault_and_index(home, watcher):
    home.akw("reindex", "--force")
    shutil.rmtree(home.data / "index")
    shutil.copytree(home.vault.rename(home.root / "old"), home.vault)
    assert served(home, "fork") == ["2_knowledges/crash.md"]
    home.write("2_knowledges/crash.md", "A heron.")

    assert (served(home, "fork"), served(home, "heron")) == ([], ["2_knowledges/crash.md"])


def test_it_knows_who_is_asking(home, watcher):
    session = home.session("live")
    session.turn("about the kestrel")

    assert home.run("search", "kestrel", env=session.shell).stdout == "No results found.\n"
    assert "1 result" in home.run("search", "kestrel").stdout
    assert "crash.md" in session.prompt(PROMPT)
    assert "crash.md" not in session.prompt(PROMPT)


def test_it_recalls_a_page_once_for_each_session(home, watcher):
    def recalled(session_id):
        return client.recall(str(home.data / "watch.sock"), "claude", session_id, PROMPT, str(home.project))

    for session_id in ("one", "two"):
        home.session(session_id).prompt("hello")
    first = recalled("one")

    assert "crash.md" in first
    assert recalled("one") == ""
    assert home.run("recall", "--session", "claude", "two", PROMPT).stdout == first + "\n"


def test_it_recalls_ahead_for_a_hook_and_keeps_its_rules_current(home, akw, monkeypatch):
    home.write("2_knowledges/crash.md", "# Workers crash after deploy\n\nThe pool opens before the fork.\n")
    rule = home.write("2_knowledges/rule.md", "---\nwhen_command: npm\n---\nUse pnpm.\n")
    home.session("one").prompt("hello")
    payload = {"session_id": "one", "cwd": str(home.project), "hook_event_name": "UserPromptSubmit", "prompt": PROMPT}
    searched = []
    find = recall.find
    monkeypatch.setattr(recall, "find", lambda space, text, **how: searched.append(text) or find(space, text, **how))
    monkeypatch.setattr("akw.watch.prompts._FRESH_FOR", 600)
    with closing(Resident(Locations(str(home.data)))) as resident, resident.workspace() as space:
        prompts = Prompts(resident)
        prompts.foresee("claude", json.dumps(payload).encode())
        assert prompts.recall("claude", "one", "a sonnet on herons", str(home.project)) == ""
        assert "crash.md" in prompts.recall("claude", "one", PROMPT, str(home.project))
        assert searched == [PROMPT, "a sonnet on herons"]

        rule.write_text(rule.read_text().replace("when_command: npm", "when_command: yarn"))
        prompts.refresh_rules(space)
        with closing(cache.current(space.locations, thorough=False)) as opened:
            assert "yarn" in opened.execute("SELECT triggers FROM rules").fetchone()[0]


@pytest.mark.parametrize(
    "request_bytes",
    [
        b"junk",
        marshal.dumps(("0.0.1", client.SEARCH, ["x"], "/", {}, (False, False))),
        marshal.dumps((client.identity(), "status", [], "/", {}, (False, False))),
    ],
    ids=["junk", "another version", "another command"],
)
def test_a_request_that_it_does_not_know_gets_no_answer(home, watcher, request_bytes):
    with socket.socket(socket.AF_UNIX) as connection:
        client.reach(connection.connect, str(home.data / "watch.sock"))
        connection.sendall(request_bytes)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""
    assert served(home, "fork")


def test_there_is_only_one_and_it_tidies_up(home, watcher):
    assert "already running" in home.run("watch").stderr
    watcher.terminate()

    assert watcher.wait() == 0
    assert not (home.data / "watch.sock").exists()


def test_a_search_that_it_answers_imports_next_to_nothing(home, akw):
    with home.watching():
        lines = home.run("search", "heron", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()

    ours = set(re.findall(r"\bakw[\w.]*", "\n".join(lines)))
    assert ours == {
        "akw",
        "akw.__main__",
        "akw.base",
        "akw.base.locations",
        "akw.base.utf8_mode",
        "akw.watch",
        "akw.watch.client",
    }
