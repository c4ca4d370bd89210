"""The command line, the MCP server and `akw.open()` give the same results and the same errors.

Each front end does a case as the same agent, on its own copy of one data folder.
"""

import json
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import asdict, dataclass

import pytest
from click.testing import CliRunner
from mcp_client import talk_in_process

import akw
from akw.cli.main import cli

PAGE = "2_knowledges/pool.md"
NOTE = "1_drafts/2_notes/note.md"
IDEA = "1_drafts/2_notes/idea.md"
SESSION = "live"


@dataclass(frozen=True)
class Failure:
    said: str
    """The message, and then the hint."""


class FrontEnd:
    """Each subclass offers the operations under the same names, and returns their results in the same form."""

    def __init__(self, home):
        self.home = home


class CommandLine(FrontEnd):
    def run(self, *arguments):
        result = CliRunner().invoke(cli, [*arguments, "--json"], catch_exceptions=False)
        if result.exit_code:
            return Failure(" ".join(result.stderr.removeprefix("Error: ").splitlines()))
        return json.loads(result.stdout)

    def search(self, query, **options):
        return unless_failed(self.run("search", query, *flags(options)), shared_keys)

    def read(self, path, **options):
        return unless_failed(self.run("memory", "read", path, *flags(options)), lambda read: read["content"])

    def context(self):
        return self.run("context")["text"]

    def create(self, **options):
        return unless_failed(self.run("memory", "create", *flags(options)), lambda created: created["path"])

    def summary(self, content):
        return unless_failed(self.run("group", "summary", "--content", content), lambda result: result["stored"])

    def recover(self, dry_run):
        return self.run("recover", *(["--dry-run"] if dry_run else []))


class Mcp(FrontEnd):
    def run(self, tool, **arguments):
        result = talk_in_process(self.home, lambda _, call: call(tool, **arguments))
        return Failure(result) if isinstance(result, str) else result

    def search(self, query, **options):
        return unless_failed(self.run("search", query=query, **options), lambda result: shared_keys(result["hits"]))

    def read(self, path, **options):
        return unless_failed(self.run("read", path=path, **options), lambda read: read["content"])

    def context(self):
        return self.run("context")["text"]

    def create(self, **options):
        return unless_failed(self.run("create_draft", **options), lambda created: created["path"])

    def summary(self, content):
        def is_stored(result):
            return "not being recorded" not in " ".join(result.get("remarks", []))

        return unless_failed(self.run("summary", content=content), is_stored)


class Python(FrontEnd):
    def run(self, method, *arguments, **options):
        try:
            with akw.open() as memory:
                return getattr(memory, method)(*arguments, **options)
        except akw.AkwError as error:
            return Failure(f"{error.message} {error.hint}")

    def search(self, query, **options):
        return unless_failed(self.run("search", query, **options), lambda hits: shared_keys(map(asdict, hits)))

    def read(self, path, **options):
        return self.run("read", path, **options)

    def context(self):
        return self.run("context").text

    def create(self, **options):
        return self.run("create", **options)

    def summary(self, content):
        return self.run("summarise_group", "", content)

    def recover(self, dry_run):
        return asdict(self.run("recover", dry_run=dry_run))


def flags(options):
    return [f"--{name}={value}" for name, value in options.items()]


def unless_failed(result, convert):
    return result if isinstance(result, Failure) else convert(result)


def shared_keys(hits):
    """MCP leaves out two keys that a model has no use for."""
    return [{key: value for key, value in hit.items() if key not in ("matched", "why")} for hit in hits]


def no_vault(home, monkeypatch):
    """The caller is an agent whose host gives no session id."""
    monkeypatch.setenv("CLAUDECODE", "1")


def no_open_session(home, monkeypatch):
    home.akw("init")
    home.write(PAGE, "---\nproject: shop\npinned: true\n---\n# Pool\n\nThe pool opens early.\n\n## Fix\nOpen it late.")
    home.write(NOTE, "# Note\n\nThe pool is small.")
    home.converse("Why does the pool crash?", "It opens before the fork.")
    monkeypatch.setenv("CLAUDECODE", "1")


def in_a_session(home, monkeypatch):
    no_open_session(home, monkeypatch)
    home.session(SESSION).turn("Drain the pool")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", SESSION)


def unrecorded(home, monkeypatch):
    in_a_session(home, monkeypatch)
    home.configure(ignore=["shop"])


def a_dead_sessions_task(home, monkeypatch):
    home.akw("init")
    home.akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    home.akw("plan", "approve")
    task = home.json("task", "create", "--title", "Add the client")
    with subprocess.Popen(["sleep", "60"]) as host:
        session = home.session("dead", env={"CLAUDE_PID": str(host.pid)})
        session.turn("Add the client")
        home.akw("task", "claim", task["id"], env=session.shell)
        host.kill()


@dataclass(frozen=True)
class Case:
    act: Callable
    """Does the operation through one front end."""
    shows: str
    """Part of the outcome's `repr`, so that the front ends cannot agree by all going wrong."""
    prepare: Callable = in_a_session
    fails: bool = False
    front_ends: tuple = (CommandLine, Mcp, Python)


def create(path):
    def act(front):
        created = front.create(path=path, title="Idea", content="A heron.")
        return unless_failed(created, lambda path: (path, front.home.read(path)))

    return act


def summarise(content):
    def act(front):
        stored = front.summary(content)
        return unless_failed(stored, lambda stored: (stored, front.home.sql("SELECT group_id, summary FROM segments")))

    return act


def recover(dry_run):
    def act(front):
        recovered = front.recover(dry_run)
        return len(recovered["released"]), [task["status"] for task in front.home.json("task", "list")], recovered

    return act


WITHOUT_MCP = (CommandLine, Python)
CASES = {
    "search": Case(lambda front: front.search("pool"), PAGE),
    "search with limits": Case(lambda front: front.search("pool", tier="1_drafts", project="shop", limit=1), "crash"),
    "search an unknown tier": Case(lambda front: front.search("pool", tier="nope"), "nope", fails=True),
    "search with no vault": Case(lambda front: front.search("pool"), "[]", no_vault),
    "read": Case(lambda front: front.read(PAGE), "opens early"),
    "read a section": Case(lambda front: front.read(f"{PAGE}#Fix"), "'## Fix"),
    "read a range": Case(lambda front: front.read(PAGE, lines="5-5"), "'# Pool'"),
    "read a missing page": Case(lambda front: front.read("2_knowledges/gone.md"), "gone.md", fails=True),
    "read a bad range": Case(lambda front: front.read(PAGE, lines="9-2"), "9-2", fails=True),
    "context": Case(lambda front: front.context(), "opens early"),
    "create": Case(create(IDEA), "A heron."),
    "create a curated page": Case(create("2_knowledges/idea.md"), "curator", fails=True),
    "create an existing page": Case(create(NOTE), "exists", fails=True),
    "create with no vault": Case(create(IDEA), "A heron.", no_vault),
    "summary": Case(summarise("Drained."), f"('{SESSION}', 'Drained.')"),
    "an empty summary": Case(summarise(" "), "empty", fails=True),
    "summary with no open session": Case(summarise("Drained."), "No group is open", no_open_session, fails=True),
    "summary of an unrecorded session": Case(summarise("Drained."), "(False,", unrecorded),
    "recover": Case(recover(False), "(1, ['pending']", a_dead_sessions_task, front_ends=WITHOUT_MCP),
    "recover as a dry run": Case(recover(True), "(1, ['in_progress']", a_dead_sessions_task, front_ends=WITHOUT_MCP),
    "recover with no vault": Case(lambda front: front.recover(False), "'closed': []", no_vault, front_ends=WITHOUT_MCP),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_front_end_gives_the_same_outcome(home, monkeypatch, case):
    case.prepare(home, monkeypatch)
    original = home.folder.rename(home.root / "original")

    outcomes = {}
    for front_end in case.front_ends:
        shutil.copytree(original, home.folder)
        outcomes[front_end.__name__] = case.act(front_end(home))
        shutil.rmtree(home.folder)

    expected = outcomes["CommandLine"]
    assert isinstance(expected, Failure) == case.fails, expected
    assert case.shows in repr(expected)
    assert outcomes == dict.fromkeys(outcomes, expected)
