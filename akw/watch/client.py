"""Asking a running `akw watch` for a search or a recall. This runs before all else, so it imports next to nothing."""

import _socket
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# What can be asked for.
SEARCH = "search"
RECALL = "recall"
PREVIEW = "preview"

ACCEPTED = b"+"
"""The watch sends this as soon as it takes a request, so that a caller does not wait long for one that is busy."""

_ACCEPT_WAIT = 0.5  # Seconds.
_ANSWER_WAIT = 30
_SENDING_WAIT = 0.02
_MAX_ADDRESS = 100  # Bytes.
_CHUNK = 1 << 18


def search(address: str, arguments: list[str]) -> tuple[bytes, bytes] | None:
    """The stdout and stderr of `akw search ARGUMENTS`, or None if the caller must run it itself."""
    return _ask(address, SEARCH, arguments, "", (os.isatty(1), os.isatty(2)), _ACCEPT_WAIT)


def recall(address: str, host_name: str, session_id: str, prompt: str, folder: str) -> str | None:
    """The pointers to add to a session's prompt, or None if the caller must find them itself.

    Ask only once a `Preview` is taken. The watch may still be at work on that, so this waits for it.
    """
    answer = _ask(address, RECALL, [host_name, session_id, prompt], folder, (False, False), _ANSWER_WAIT)
    if answer is None:
        return None
    out, _ = answer
    return out.decode()


class Preview:
    """A hook's payload, sent ahead of its request. The watch takes it once the rules are current, and then recalls."""

    def __init__(self, address: str, host_name: str, payload: bytes) -> None:
        self._is_taken = False
        self._connection = _send(address, PREVIEW, [host_name, payload], "/", (False, False), _SENDING_WAIT)

    def is_taken(self, wait: float = 0) -> bool:
        """Whether the watch has taken it, or does within `wait` seconds. Otherwise it is absent, busy or hung."""
        if self._connection is not None and not self._is_taken:
            try:
                self._connection.settimeout(wait)
                self._is_taken = self._connection.recv(1) == ACCEPTED
            except OSError:
                return False
        return self._is_taken


def identity() -> str:
    """What both sides must share to be the same code: the version, and where and when it was installed."""
    return f"{sys.modules['akw'].__version__} {sys.version_info[:2]} {__file__} {os.stat(__file__).st_mtime_ns}"


def read_all(connection: _socket.socket) -> bytes:
    """Read until the other side stops sending."""
    chunks = []
    while chunk := connection.recv(_CHUNK):
        chunks.append(chunk)
    return b"".join(chunks)


def reach(connect_or_bind: "Callable[[str], None]", address: str) -> None:
    """Connect or bind to a socket. Its path has a short limit, so a long one is reached from its folder."""
    if len(os.fsencode(address)) <= _MAX_ADDRESS:
        connect_or_bind(address)
        return
    before = os.getcwd()
    os.chdir(os.path.dirname(address))
    try:
        connect_or_bind(os.path.basename(address))
    finally:
        os.chdir(before)


def _ask(
    address: str, name: str, arguments: list[str], folder: str, terminals: tuple[bool, bool], wait: float
) -> tuple[bytes, bytes] | None:
    """Send one request, and return what it printed. `wait` is how long the watch may take to accept it."""
    connection = _send(address, name, [*arguments], folder, terminals, wait)
    if connection is None:
        return None
    try:
        if connection.recv(1) != ACCEPTED:
            return None
        connection.settimeout(_ANSWER_WAIT)
        out, err = marshal.loads(read_all(connection))
        return out, err
    except (OSError, EOFError, ValueError, TypeError):
        return None
    finally:
        connection.close()


def _send(
    address: str, name: str, arguments: list[str | bytes], folder: str, terminals: tuple[bool, bool], wait: float
) -> _socket.socket | None:
    """Send a request, and return its connection. `terminals` says whether stdout and stderr each are one."""
    if not hasattr(_socket, "AF_UNIX") or not os.path.exists(address):
        return None
    try:
        connection = _socket.socket(_socket.AF_UNIX)
    except OSError:  # A sandbox may allow no sockets.
        return None
    try:
        environment = dict(os.environ)
        if terminals[0]:
            environment.setdefault("COLUMNS", str(os.get_terminal_size(1).columns or 80))
        request = (identity(), name, arguments, folder or os.getcwd(), environment, terminals)
        connection.settimeout(wait)
        reach(connection.connect, address)
        connection.sendall(marshal.dumps(request))
        connection.shutdown(_socket.SHUT_WR)
    except (OSError, ValueError):
        connection.close()
        return None
    return connection
