"""How to name this akw in a shell command."""

import os
import shlex
import shutil
import sys


def absolute() -> list[str]:
    """The script that was installed beside this interpreter, which stays the same across upgrades."""
    name = "akw.exe" if sys.platform == "win32" else "akw"
    started_in, started_as = os.path.split(os.path.abspath(sys.argv[0]))
    for folder in (os.path.dirname(sys.executable), *([started_in] if started_as in ("akw", name) else [])):
        if os.path.isfile(script := os.path.join(folder, name)):
            return [script]
    return [sys.executable, "-m", "akw"]


def shell_words(words: list[str]) -> str:
    """On Windows a host may use Git's bash or cmd, and both take forward slashes and double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)


def shortest() -> str:
    """`akw` where the search path leads to this one, else its absolute name."""
    on_path = shutil.which("akw")
    return (
        "akw" if on_path and os.path.realpath(on_path) == os.path.realpath(absolute()[0]) else shell_words(absolute())
    )
