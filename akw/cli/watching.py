"""`akw watch`: the process that keeps the index fresh, and runs searches for the command line."""

import contextlib
import io
import marshal
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator

import click

from akw.base import files, watch_client
from akw.base.errors import Conflict, Unavailable
from akw.base.explaining import explain
from akw.base.locks import locked
from akw.base.text import count
from akw.cli import output
from akw.cli.options import pass_space
from akw.curation import decisions
from akw.workspace import Workspace

_SERVED = ("search", "recall")
_TICK, _UPKEEP_EVERY, _EMBED_EVERY = 0.25, 5, 10  # Seconds.


@click.command()
@pass_space
def watch(space: Workspace) -> None:
    """Keep the index fresh and make searches quicker, until stopped.

    Nothing depends on it: results are the same without it.

    \b
    Example:
      akw watch
    """
    space.require_initialised()
    space.close()
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(os.path.join(space.locations.data, "watch.lock"), wait=0.5, what="the socket"))
        except Unavailable:
            raise Conflict("akw watch is already running for this data folder.", hint="One is enough.") from None
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        stack.enter_context(contextlib.closing(_Watcher(space))).run()


class _Watcher:
    def __init__(self, space: Workspace) -> None:
        from akw.search.resident import Resident

        self._locations = space.locations
        self._resident = Resident(space.locations)
        self._identity = watch_client.identity()
        self._embedder: subprocess.Popen[bytes] | None = None
        self._embedded: object = None
        self._embedded_at = -float(_EMBED_EVERY)
        self._told = ""
        self._applied = 0

    def close(self) -> None:
        files.remove(self._locations.socket)
        if self._embedder:
            self._embedder.terminate()
            self._embedder.wait()
        self._resident.close()

    def run(self) -> None:
        pages = self._upkeep()
        with self._listen() as listener:
            output.say(f"Watching {count(pages, 'page')} in {self._locations.vault}. Press Ctrl-C to stop.")
            kept_at = time.monotonic()
            while True:
                try:
                    with listener.accept()[0] as connection:
                        self._answer(connection)
                    is_idle = False
                except (OSError, EOFError, ValueError, TypeError) as error:
                    is_idle = isinstance(error, TimeoutError)
                if (is_idle and self._resident.follower.has_news) or time.monotonic() - kept_at > _UPKEEP_EVERY:
                    self._upkeep()
                    kept_at = time.monotonic()

    def _listen(self) -> socket.socket:
        """Where there are no such sockets, one that nobody can reach stands in, and only the index is kept fresh."""
        listener = socket.socket(getattr(socket, "AF_UNIX", socket.AF_INET))
        listener.settimeout(_TICK)
        if hasattr(socket, "AF_UNIX"):
            files.remove(self._locations.socket)
            mask = os.umask(0o177)
            try:
                watch_client.reach(listener.bind, self._locations.socket)
            finally:
                os.umask(mask)
            listener.listen(64)
        return listener

    def _answer(self, connection: socket.socket) -> None:
        from akw.cli.main import cli

        connection.settimeout(2)
        identity, arguments, folder, environment, terminals = marshal.loads(watch_client.read_all(connection))
        if identity != self._identity or arguments[0] not in _SERVED:
            return
        connection.sendall(watch_client.ACCEPTED)
        with _as_caller(environment, terminals) as (out, err):
            try:
                with self._resident.lend(Workspace(self._locations, folder=folder)) as space:
                    code = cli.main(arguments, "akw", standalone_mode=False, obj=space)
            except click.Abort:
                raise KeyboardInterrupt from None
            except Exception:
                return
        if not code:  # The caller runs a failed command itself, and shows the error.
            connection.sendall(marshal.dumps((0, out.getvalue(), err.getvalue())))

    def _upkeep(self) -> int:
        with Workspace(self._locations) as space:
            try:
                pages = self._resident.refresh(space)
                self._apply_decisions(space)
                self._embed(space)
            except Exception as error:  # A full disk, say. It is tried again.
                pages = 0
                space.remarks.append(explain(error).message)
            if (said := "\n".join(space.remarks)) and said != self._told:
                output.remark(said)
                self._told = said
        return pages

    def _apply_decisions(self, space: Workspace) -> None:
        if (revision := self._resident.follower.current().revision) != self._applied:
            for applied in decisions.apply(space, unseen=True):
                output.say(applied.sentence)
            self._applied = revision

    def _embed(self, space: Workspace) -> None:
        """In another process, so that no search waits for it."""
        state = self._resident.follower.current().revision, space.settings.semantic_model
        is_running = self._embedder and self._embedder.poll() is None
        if (
            state[1]
            and state != self._embedded
            and not is_running
            and time.monotonic() > self._embedded_at + _EMBED_EVERY
        ):
            self._embedded, self._embedded_at = state, time.monotonic()
            self._embedder = subprocess.Popen(
                [sys.executable, "-P", "-m", "akw", "embed"],
                stdout=subprocess.DEVNULL,
                env=os.environ | {"AKW_DATA_DIR": self._locations.data, "HF_HUB_OFFLINE": "1"},
            )
            if hasattr(os, "setpriority"):
                os.setpriority(os.PRIO_PROCESS, self._embedder.pid, 19)


class _Captured(io.BytesIO):
    def __init__(self, is_terminal: bool) -> None:
        super().__init__()
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal

    def close(self) -> None:
        """It is read after its wrapper is gone."""


@contextlib.contextmanager
def _as_caller(environment: dict[str, str], terminals: tuple[bool, bool]) -> Iterator[list[_Captured]]:
    own, captured = dict(os.environ), [_Captured(is_terminal) for is_terminal in terminals]
    out, err = (io.TextIOWrapper(each, "utf-8", write_through=True) for each in captured)
    _set_environment(environment)
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            yield captured
    finally:
        _set_environment(own)


def _set_environment(wanted: dict[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
