"""This copy of akw: how to name it in a shell command, which extras it has, and the folders that ship with it.

Every search and recall loads this module, so what only some functions need is imported there.
"""

from __future__ import annotations

import os
import shlex
import sys

from akw.base.errors import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

_MODULES_OF_EXTRA = {
    "semantic": ("onnxruntime", "tokenizers", "huggingface_hub", "numpy"),
    "llm": ("anthropic", "openai"),
    "mcp": ("mcp", "tomlkit"),
    "ui": ("starlette", "uvicorn", "jinja2", "markdown_it", "mdit_py_plugins"),
}


def absolute_command() -> list[str]:
    """The words that start this akw from any folder.

    The script beside this interpreter comes first, since its path stays the same across upgrades. `install.sh` makes a
    new environment for each upgrade, and there the script is a link to the path that stays.
    """
    name = "akw.exe" if sys.platform == "win32" else "akw"
    beside = os.path.join(os.path.dirname(sys.executable), name)
    if os.path.islink(beside) and os.path.isfile(beside):
        return [os.path.join(os.path.dirname(beside), os.readlink(beside))]
    folders = [os.path.dirname(sys.executable)]
    started_in, started_as = os.path.split(os.path.abspath(sys.argv[0]))
    if started_as in ("akw", name):
        folders.append(started_in)
    for folder in folders:
        script = os.path.join(folder, name)
        if os.path.isfile(script):
            return [script]
    return [sys.executable, "-m", "akw"]


def shell_words(words: list[str]) -> str:
    """Join words into a shell command.

    On Windows a host may use Git's bash or cmd, and both take forward slashes and double quotes.
    """
    if sys.platform != "win32":
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    return " ".join(word if shlex.quote(word) == word else f'"{word}"' for word in words)


def shortest_command() -> str:
    """The command to show a person: `akw` where the search path leads to this one, else its absolute name."""
    import shutil

    words = absolute_command()
    on_path = shutil.which("akw")
    if on_path and os.path.realpath(on_path) == os.path.realpath(words[0]):
        return "akw"
    return shell_words(words)


def has_extra(extra: str) -> bool:
    """Whether an optional extra is installed. None of its modules is imported to find out."""
    import importlib.util

    return all(importlib.util.find_spec(module) for module in _MODULES_OF_EXTRA[extra])


def require_extra(extra: str) -> None:
    """Raise unless an optional extra is installed, and say how to install it."""
    if not has_extra(extra):
        option = f" --{extra}" if extra in ("semantic", "llm") else ""
        pip = f"{shlex.quote(sys.executable)} -m pip install '.[{extra}]'"
        raise Unavailable(
            f"This needs akw's `{extra}` extra, which is not installed.",
            hint=f"In akw's checkout, run `./install.sh{option}`, or `{pip}`.",
        )


def shipped_folder(name: str) -> Path:
    """The path of a folder that ships with akw. It is beside the package in a checkout, and inside it in a wheel."""
    from pathlib import Path

    package = Path(__file__).resolve().parent.parent
    packaged = package / "shipped" / name
    return packaged if packaged.is_dir() else package.parent / name
