"""How to name this akw in a shell command."""

import importlib.util
import os
import shlex
import shutil
import sys
from pathlib import Path

from akw.base.errors import Unavailable


def absolute_command() -> list[str]:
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


def shortest_command() -> str:
    """`akw` where the search path leads to this one, else its absolute name."""
    on_path = shutil.which("akw")
    return (
        "akw"
        if on_path and os.path.realpath(on_path) == os.path.realpath(absolute_command()[0])
        else shell_words(absolute_command())
    )


_MODULES = {
    "semantic": ("onnxruntime", "tokenizers", "huggingface_hub", "numpy"),
    "llm": ("anthropic", "openai"),
    "mcp": ("mcp", "tomlkit"),
    "ui": ("starlette", "uvicorn", "jinja2", "markdown_it"),
}


def has_extra(extra: str) -> bool:
    return all(map(importlib.util.find_spec, _MODULES[extra]))


def require_extra(extra: str) -> None:
    if not has_extra(extra):
        option = f" --{extra}" if extra in ("semantic", "llm") else ""
        pip = f"{shlex.quote(sys.executable)} -m pip install '.[{extra}]'"
        raise Unavailable(
            f"This needs akw's `{extra}` extra, which is not installed.",
            hint=f"In akw's checkout, run `./install.sh{option}`, or `{pip}`.",
        )


def shipped_folder(name: str) -> Path:
    """A shipped folder: beside the package in a checkout, inside it in a wheel."""
    package = Path(__file__).resolve().parent.parent
    packaged = package / "shipped" / name
    return packaged if packaged.is_dir() else package.parent / name
