"""How `akw watch` runs a search or a recall for another process, over a socket that only the user can open."""

import contextlib
import io
import marshal
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator

from akw.data_folder import find_locations
from akw.watch import client
from akw.watch.prompts import Prompts
from akw.watch.resident import Resident
from akw.workspace import Workspace

RunCommand = Callable[[Workspace, list[str]], bool]
"""Runs the `akw` command that has these arguments, and returns whether it succeeded."""

_CALLER_WAIT = 0.25  # Seconds.
_REQUEST_WAIT = 2
_BACKLOG = 64


class Server:
    """Answers one caller at a time. Where there are no Unix sockets, as on Windows, it only waits."""

    def __init__(self, resident: Resident, prompts: Prompts, run_command: RunCommand) -> None:
        self._resident = resident
        self._prompts = prompts
        self._run_command = run_command
        self._handlers = {client.SEARCH: self._search, client.RECALL: self._recall}
        self._identity = client.identity()
        self._listener = _listen(resident.locations.socket) if hasattr(socket, "AF_UNIX") else None

    def close(self) -> None:
        if self._listener:
            self._listener.close()

    def answer_one(self) -> bool:
        """Wait a moment for a caller. Returns whether one came."""
        if self._listener is None:
            time.sleep(_CALLER_WAIT)
            return False
        try:
            connection, _ = self._listener.accept()
            with connection:
                self._answer(connection)
        except TimeoutError:
            return False
        except (OSError, EOFError, ValueError, TypeError):
            pass  # The caller left, or sent nonsense.
        return True

    def _answer(self, connection: socket.socket) -> None:
        """A request that fails gets no answer. The caller then does the work itself, and shows the error."""
        connection.settimeout(_REQUEST_WAIT)
        identity, name, arguments, folder, environment, terminals = marshal.loads(client.read_all(connection))
        if identity != self._identity:
            return
        if name == client.PREVIEW:
            self._preview(connection, environment, *arguments)
        if name not in self._handlers:
            return
        connection.sendall(client.ACCEPTED)
        out, err = map(_Captured, terminals)
        with _environment_of_caller(environment), _printing_to(out, err):
            try:
                succeeded = self._handlers[name](folder, arguments)
            except Exception:
                return
        if succeeded:
            connection.sendall(marshal.dumps((out.getvalue(), err.getvalue())))

    def _preview(self, connection: socket.socket, environment: dict[str, str], host_name: str, payload: bytes) -> None:
        with _environment_of_caller(environment), contextlib.suppress(Exception):
            with self._resident.workspace() as space:
                self._prompts.refresh_rules(space)
            connection.sendall(client.ACCEPTED)  # This fails if the hook has left.
            self._prompts.foresee(host_name, payload)

    def _search(self, folder: str, arguments: list[str]) -> bool:
        if not os.environ.get("AKW_DATA_DIR") and find_locations().data != self._resident.locations.data:
            return False  # The caller is an agent whose hooks record in another data folder.
        with self._resident.workspace(folder) as space:
            return self._run_command(space, ["search", *arguments])

    def _recall(self, folder: str, arguments: list[str]) -> bool:
        host_name, session_id, prompt = arguments
        sys.stdout.write(self._prompts.recall(host_name, session_id, prompt, folder))
        return True


class _Captured(io.BytesIO):
    """Stands in for the caller's stdout or stderr."""

    def __init__(self, is_terminal: bool) -> None:
        super().__init__()
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal

    def close(self) -> None:
        """Stay open, because the bytes are read after the text wrapper is gone."""


def _listen(address: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.settimeout(_CALLER_WAIT)
    mask = os.umask(0o177)
    try:
        client.reach(listener.bind, address)
    finally:
        os.umask(mask)
    listener.listen(_BACKLOG)
    return listener


@contextlib.contextmanager
def _printing_to(out: _Captured, err: _Captured) -> Iterator[None]:
    out_text = io.TextIOWrapper(out, "utf-8", write_through=True)
    err_text = io.TextIOWrapper(err, "utf-8", write_through=True)
    with contextlib.redirect_stdout(out_text), contextlib.redirect_stderr(err_text):
        yield


@contextlib.contextmanager
def _environment_of_caller(environment: dict[str, str]) -> Iterator[None]:
    """Take on the caller's variables, which say who is asking and how wide the terminal is."""
    own = dict(os.environ)
    _set_environment(environment)
    try:
        yield
    finally:
        _set_environment(own)


def _set_environment(wanted: dict[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
