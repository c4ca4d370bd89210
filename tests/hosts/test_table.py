import inspect
import json
import subprocess
import sys

import pytest
from transcripts import write_lines

from akw import hosts
from akw.hosts import contract

HERON_HISTORY = """
import os

from akw.hosts import json_lines
from akw.hosts.contract import TranscriptFiles
from akw.hosts.transcript import Session, Step

FILES = TranscriptFiles(suffixes=(".chat",), skipped_folders=("cache",))


def places():
    return [os.path.expanduser("~/.heron")]


def recognises(path, head):
    return path.endswith(".chat")


def read(path, skip):
    session = Session("heron", os.path.basename(path).removesuffix(".chat"))
    for row in json_lines.rows(path, skip):
        yield Step(session, row["kind"], row["text"], json_lines.modified(path))
"""

AKW_WITH_HERON = """
import sys

from akw import hosts

hosts.__path__.append(sys.argv.pop(1))
hosts.TABLE += (hosts.Host("heron", "Heron", (hosts.HISTORY,)),)

from akw.__main__ import main

main()
"""


@pytest.fixture
def akw_with_heron(home):
    """Runs akw with one more folder and one more row: Heron, which has only a history, and is in use here."""
    folder = home.root / "more_hosts/heron"
    folder.mkdir(parents=True)
    (folder / "history.py").write_text(HERON_HISTORY)
    rows = [{"kind": "prompt", "text": "Why do pelicans dive?"}, {"kind": "reply", "text": "For fish."}]
    for name in ("first.chat", "cache/second.chat", "third.jsonl"):
        write_lines(home.folder / ".heron" / name, rows)

    def run(*arguments):
        command = [sys.executable, "-c", AKW_WITH_HERON, folder.parent, *arguments]
        return subprocess.run(command, input="", capture_output=True, text=True)

    return run


@pytest.mark.parametrize("options", [[], ["--host", "heron"], ["../home/.heron"]])
def test_a_host_with_only_a_history_is_imported(home, akw_with_heron, options):
    assert "Imported 1 new session and 1 turn (1 from Heron)" in akw_with_heron("import", *options).stdout
    assert [hit["session_id"] for hit in home.json("search", "pelicans", "--agent", "heron")] == ["first"]


def test_a_host_with_only_a_history_is_absent_from_install_and_doctor(home, akw_with_heron):
    (home.folder / ".claude").mkdir()

    assert [outcome["host"] for outcome in json.loads(akw_with_heron("install", "--json").stdout)] == ["claude"]
    assert akw_with_heron("install", "--host", "heron").returncode == 2
    checks = json.loads(akw_with_heron("doctor", "--json").stdout)["checks"]
    assert [check["name"] for check in checks if check["name"].endswith(" hooks")] == ["claude hooks"]
    assert akw_with_heron("uninstall").returncode == 0


def test_a_hook_for_a_host_without_hooks_leaves_a_trace(home, akw, akw_with_heron):
    assert akw_with_heron("hook", "heron").returncode == 0
    assert "akw has no hooks for Heron." in akw("doctor", code=1).stdout


@pytest.mark.parametrize(
    ("module", "load", "protocol"),
    [
        (hosts.HOOKS, hosts.load_hooks, contract.Hooks),
        (hosts.HISTORY, hosts.load_history, contract.History),
        (hosts.SETUP, hosts.load_setup, contract.Setup),
        (hosts.CHATS, hosts.load_chats, contract.Chats),
    ],
)
def test_every_host_provides_what_the_contract_asks(module, load, protocol):
    functions = {name for name in vars(protocol) if not name.startswith("_")}
    asked = functions | set(inspect.get_annotations(protocol))

    for name in hosts.names_with(module):
        assert asked <= set(vars(load(name))), name


def test_knowing_the_calling_agent_imports_no_host(monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("CODEX_THREAD_ID", "s")
    script = "import sys; from akw import hosts; print(*hosts.calling_agent(), *sys.modules)"

    host, session, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert (host, session) == ("codex", "s")
    assert [module for module in modules if module.startswith("akw.hosts.")] == []
