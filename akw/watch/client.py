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

ACCEPTED = b"+"
"""The watch sends this as soon as it takes a request, so that a caller does not wait long for one that is busy."""

_ACCEPT_WAIT = 0.5  # Seconds.
_ANSWER_WAIT = 30
_MAX_ADDRESS = 100  # Bytes.
_CHUNK = 1 << 18


def search(address: str, arguments: list[str]) -> tuple[bytes, bytes] | None:
    """The stdout and stderr of `akw search ARGUMENTS`, or None if the caller must run it itself."""
    return _ask(address, SEARCH, arguments, "", (os.isatty(1), os.isatty(2)))


def recall(address: str, host_name: str, session_id: str, prompt: str, folder: str) -> str | None:
    """The pointers to add to a session's prompt, or None if the caller must find them itself."""
    answer = _ask(address, RECALL, [host_name, session_id, prompt], folder, (False, False))
    if answer is None:
        return None
    out, _ = answer
    return out.decode()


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
    address: str, name: str, arguments: list[str], folder: str, terminals: tuple[bool, bool]
) -> tuple[bytes, bytes] | None:
    """Send one request, and return what it printed. `terminals` says whether stdout and stderr each are one."""
    if not hasattr(_socket, "AF_UNIX") or not os.path.exists(address):
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        environment = dict(os.environ)
        if terminals[0]:
            environment.setdefault("COLUMNS", str(os.get_terminal_size(1).columns or 80))
        request = (identity(), name, arguments, folder or os.getcwd(), environment, terminals)
        connection.settimeout(_ACCEPT_WAIT)
        reach(connection.connect, address)
        connection.sendall(marshal.dumps(request))
        connection.shutdown(_socket.SHUT_WR)
        if connection.recv(1) != ACCEPTED:
            return None
        connection.settimeout(_ANSWER_WAIT)
        out, err = marshal.loads(read_all(connection))
        return out, err
    except (OSError, EOFError, ValueError, TypeError):
        return None
    finally:
        connection.close()
