"""A user's machine in miniature: a home folder, a project, the `akw` command and an agent's hooks."""

import contextlib
import itertools
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from akw.cli.main import cli

REPOSITORY = Path(__file__).resolve().parent.parent
FIXTURES = REPOSITORY / "tests" / "fixtures"
AKW = shutil.which("akw", path=str(Path(sys.executable).parent))
AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "calling-agent"}


def shared(path):
    """Public test data, which is kept outside the repository."""
    found = REPOSITORY.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"../shared/{path} is not here")
    return found


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def repository(folder, first_file="README"):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    (folder / first_file).write_text(str(folder))
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


def properties(text):
    return yaml.safe_load(text.split("\n---\n")[0].removeprefix("---\n"))


class Home:
    hook_server = None
    """What runs the hooks of every home in the current test. Without one, each hook starts the installed command."""

    def __init__(self, root):
        self.root = root
        self.folder = root / "home"
        self.project = root / "shop"
        self.data = self.folder / ".agent-knowledge"
        self.vault = self.data / "memory"
        for folder in (self.folder, self.project, root / "tmp"):
            folder.mkdir(exist_ok=True)
        self.environment = {"HOME": str(self.folder), "TMPDIR": str(root / "tmp"), "GIT_CONFIG_NOSYSTEM": "1"}
        if sys.platform == "win32":
            self.environment |= {"USERPROFILE": str(self.folder), "TEMP": str(root / "tmp")}

    def akw(self, *arguments, stdin=None, env=None, cwd=None, code=0):
        """Run a command in this process, and check its exit code."""
        with contextlib.chdir(cwd or self.project):
            environment = self.environment | (env or {})
            result = CliRunner().invoke(cli, [*map(str, arguments)], stdin, environment, False, prog_name="akw")
        assert "failed unexpectedly" not in result.stderr, result.stderr
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self.akw(*arguments, "--json", **options).stdout)

    def start(self, *arguments, env=None, cwd=None, prefix=(), **options):
        """Start the installed command as a process."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        environment = os.environ | self.environment | (env or {})
        return subprocess.Popen([*prefix, AKW, *map(str, arguments)], env=environment, cwd=cwd or self.project, **pipes)

    def run(self, *arguments, stdin=b"", **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, timeout=120)
        return subprocess.CompletedProcess(arguments, process.returncode, out.decode(), err.decode())

    @contextlib.contextmanager
    def watching(self):
        with self.start("watch") as process:
            try:
                assert b"Watching" in process.stdout.readline()
                yield process
            finally:
                process.terminate()

    @contextlib.contextmanager
    def serving(self, **options):
        """`akw ui`, and the address that it prints."""
        with self.start("ui", "--no-open", **options) as process:
            try:
                yield process.stdout.readline().decode().strip()
            finally:
                process.terminate()

    def read_only(self):
        """A prefix for `run` under which the data folder cannot be written, even by root."""
        folder = shlex.quote(str(self.data))
        return self.mounted(f"mount --bind {folder} {folder} && mount -o remount,ro,bind {folder}")

    def mounted(self, mounting):
        prefix = ["unshare", "-rm", "sh", "-c", f'{mounting} && exec "$@"', "sh"]
        if sys.platform != "linux" or subprocess.run([*prefix, "true"], capture_output=True).returncode:
            pytest.skip("this system cannot make a private mount")
        return prefix

    def hook(self, payload, host="claude", **options):
        if self.hook_server and options.keys() <= {"env", "cwd"} and threading.current_thread().name == "MainThread":
            environment = os.environ | self.environment | (options.get("env") or {})
            with tempfile.TemporaryDirectory(dir=self.root) as scratch:
                folder = options.get("cwd") or self.project
                code, out, err = self.hook_server.run(host, json.dumps(payload), environment, folder, Path(scratch))
            assert (code, err) == (0, "")
            return out
        ran = self.run("hook", host, stdin=json.dumps(payload), **options)
        assert (ran.returncode, ran.stderr) == (0, "")
        return ran.stdout

    def session(self, session_id="session-1", folder=None, **options):
        return Session(self, session_id, folder or self.project, options)

    def converse(self, prompt, reply="Done.", session_id="session-1", folder=None, **options):
        """A whole session of one turn."""
        session = self.session(session_id, folder, **options)
        session.turn(prompt, reply)
        session.end()
        return session

    def write(self, path, content):
        file = self.vault / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.vault / path).read_text()

    def configure(self, **settings):
        self.data.mkdir(exist_ok=True)
        (self.data / "config.json").write_text(json.dumps(settings))

    def drafts(self):
        """Session drafts, oldest first."""
        found = (self.vault / "1_drafts/sessions").rglob("*.md")
        return sorted(found, key=lambda path: (str(properties(path.read_text()).get("segment_start_at")), path.stem))

    def draft(self):
        (only,) = self.drafts()
        return only.read_text()

    def found(self, *arguments, **options):
        return [hit["path"] for hit in self.json("search", *arguments, **options)]

    def sql(self, query, *values):
        with contextlib.closing(sqlite3.connect(self.data / "db/journal.db", timeout=30)) as db, db:
            return db.execute(query, values).fetchall()

    def files_holding(self, text):
        everything = (path for path in self.data.rglob("*") if path.is_file())
        return [path.name for path in everything if text.lower().encode() in path.read_bytes().lower()]


class Session:
    """Sends the payloads that Claude Code would."""

    _numbers = itertools.count(1)

    def __init__(self, home, session_id, folder, options):
        self.home, self.id, self.folder, self.options = home, session_id, folder, options
        self.prompt_id = ""

    def send(self, event, **fields):
        payload = {"session_id": self.id, "cwd": str(self.folder), "hook_event_name": event}
        output = self.home.hook(payload | {"prompt_id": self.prompt_id} | fields, **self.options)
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        self.prompt_id = f"prompt-{next(self._numbers)}"
        return self.send("UserPromptSubmit", prompt=text)

    def reply(self, text):
        self.send("Stop", last_assistant_message=text)

    def tool(self, name, **arguments):
        self.send("PostToolUse", tool_name=name, tool_input=arguments, tool_use_id=f"call-{next(self._numbers)}")

    def turn(self, prompt, reply="Done."):
        self.prompt(prompt)
        self.reply(reply)

    def end(self):
        self.send("SessionEnd", reason="other")

    @property
    def shell(self):
        """The environment of this agent's shell."""
        return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.id}
