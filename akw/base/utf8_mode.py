"""Reading and writing file names as UTF-8, whatever the locale, so that a page has one name on every machine."""

import os
import sys

_TERMINAL_OPTION = "akw_terminal"


def enter() -> None:
    """Start this process again in Python's UTF-8 mode, if the locale has another encoding. Call it before any input.

    Python fixes the encoding of file names as it starts. A terminal keeps the locale's own encoding.
    """
    encoding = sys.getfilesystemencoding()
    if encoding == "utf-8":
        _keep_terminal_encoding()
        return
    arguments = sys.argv[1:]
    program = sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]
    command = [sys.executable, "-X", "utf8", "-X", f"{_TERMINAL_OPTION}={encoding}", *program]
    os.environ["PYTHONUTF8"] = "1"  # For worker processes.
    os.execv(sys.executable, [*map(os.fsencode, command), *map(_as_utf8, arguments)])


def _as_utf8(argument: str) -> bytes:
    """An argument in UTF-8. One that is so already, as an agent's is, or that names a file, keeps its bytes."""
    given = os.fsencode(argument)
    try:
        given.decode()
    except UnicodeDecodeError:
        if not os.path.lexists(given):
            return argument.encode(errors="surrogateescape")
    return given


def _keep_terminal_encoding() -> None:
    encoding = sys._xoptions.get(_TERMINAL_OPTION)
    if encoding is None:
        return
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream and stream.isatty() and hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=encoding, errors="replace")
