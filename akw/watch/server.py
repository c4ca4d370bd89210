"""How `akw watch` runs a search for another process, over a socket that only the user can open."""

import contextlib
import io
import marshal
import os
import socket
import time
from collections.abc import Iterator

import click

from akw.base import files
from akw.watch import client
from akw.watch.resident import Resident

_SERVED = ("search", "recall")
_WAIT = 0.25  # Seconds.


class Answerer:
    """Where there are no such sockets, as on Windows, it only waits."""

    def __init__(self, resident: Resident) -> None:
        self._resident, self._address = resident, resident.locations.socket
        self._identity = client.identity()
        self._listener = _listen(self._address) if hasattr(socket, "AF_UNIX") else None

    def close(self) -> None:
        if self._listener:
            files.remove(self._address)
            self._listener.close()

    def answer_one(self) -> bool:
        """Wait a moment for a caller. Returns whether one came."""
        if self._listener is None:
            time.sleep(_WAIT)
            return False
        try:
            with self._listener.accept()[0] as connection:
                self._answer(connection)
        except (OSError, EOFError, ValueError, TypeError) as error:
            return not isinstance(error, TimeoutError)
        return True

    def _answer(self, connection: socket.socket) -> None:
        from akw.cli.main import cli

        connection.settimeout(2)
        identity, arguments, folder, environment, terminals = marshal.loads(client.read_all(connection))
        if identity != self._identity or arguments[0] not in _SERVED:
            return
        connection.sendall(client.ACCEPTED)
        with _as_caller(environment, terminals) as (out, err):
            try:
                with self._resident.workspace(folder) as space:
                    code = cli.main(arguments, "akw", standalone_mode=False, obj=space)
            except click.Abort:
                raise KeyboardInterrupt from None
            except Exception:
                return
        if not code:  # The caller runs a failed command itself, and shows the error.
            connection.sendall(marshal.dumps((0, out.getvalue(), err.getvalue())))


def _listen(address: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.settimeout(_WAIT)
    files.remove(address)
    mask = os.umask(0o177)
    try:
        client.reach(listener.bind, address)
    finally:
        os.umask(mask)
    listener.listen(64)
    return listener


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
