"""Handing a command to a running `akw watch`. This runs before all else, so it imports next to nothing."""

import _socket
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ACCEPTED = b"+"

_ACCEPT_WAIT, _ANSWER_WAIT = 0.5, 30
_MAX_ADDRESS = 100  # Bytes.


def identity() -> str:
    """Both sides must be the same code: the same version, installed in the same place at the same time."""
    return f"{sys.modules['akw'].__version__} {sys.version_info[:2]} {__file__} {os.stat(__file__).st_mtime_ns}"


def ask(
    address: str, arguments: list[str], folder: str = "", *, piped: bool = False
) -> tuple[int, bytes, bytes] | None:
    """The command's exit code, stdout and stderr; or None if it is for the caller to run it."""
    if not hasattr(_socket, "AF_UNIX") or not os.path.exists(address):
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        terminals = (False, False) if piped else (os.isatty(1), os.isatty(2))
        environment = dict(os.environ)
        if terminals[0]:
            environment.setdefault("COLUMNS", str(os.get_terminal_size(1).columns or 80))
        connection.settimeout(_ACCEPT_WAIT)
        reach(connection.connect, address)
        connection.sendall(marshal.dumps((identity(), arguments, folder or os.getcwd(), environment, terminals)))
        connection.shutdown(_socket.SHUT_WR)
        if connection.recv(1) != ACCEPTED:
            return None
        connection.settimeout(_ANSWER_WAIT)
        code, out, err = marshal.loads(read_all(connection))
        return code, out, err
    except (OSError, EOFError, ValueError, TypeError):
        return None
    finally:
        connection.close()


def read_all(connection: _socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(1 << 18), b""))


def reach(connect_or_bind: "Callable[[str], None]", address: str) -> None:
    """A socket's path has a short limit, so a long one is reached from its folder."""
    if len(os.fsencode(address)) <= _MAX_ADDRESS:
        connect_or_bind(address)
        return
    before = os.getcwd()
    os.chdir(os.path.dirname(address))
    try:
        connect_or_bind(os.path.basename(address))
    finally:
        os.chdir(before)
