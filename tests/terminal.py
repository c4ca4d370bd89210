"""Running akw on a terminal."""

import os
import pty


def on_a_terminal(home, *arguments, env=None, cwd=None):
    ours, theirs = pty.openpty()
    process = home.start(*arguments, stdout=theirs, stderr=theirs, env={"TERM": "xterm"} | (env or {}), cwd=cwd)
    os.close(theirs)
    output = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(65536):
                output += chunk
        except OSError:
            pass
    process.communicate()
    return output.decode()


def on_80_columns(home, *arguments, env=None, cwd=None):
    """The text that a command shows, without colour."""
    plain = {"COLUMNS": "80", "NO_COLOR": "1"} | (env or {})
    return on_a_terminal(home, *arguments, env=plain, cwd=cwd).replace("\r\n", "\n")
