"""How to name this akw in a shell command."""

import os
import shlex
import shutil
import sys


def absolute() -> list[str]:
    """The script that was installed beside this interpreter, which stays the same across upgrades."""
    script = os.path.join(os.path.dirname(sys.executable), "akw.exe" if sys.platform == "win32" else "akw")
    if os.path.isfile(script):
        return [script]
    started_as = os.path.abspath(sys.argv[0])
    return [started_as] if os.path.basename(started_as) in ("akw", "akw.exe") else [sys.executable, "-m", "akw"]


def shell_words(words: list[str]) -> str:
    """Hosts run hooks in a POSIX shell, on Windows too."""
    return shlex.join(word.replace("\\", "/") if sys.platform == "win32" else word for word in words)


def shortest() -> str:
    """`akw` where the search path leads to this one, else its absolute name."""
    on_path = shutil.which("akw")
    return (
        "akw" if on_path and os.path.realpath(on_path) == os.path.realpath(absolute()[0]) else shell_words(absolute())
    )
