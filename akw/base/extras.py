"""The optional parts of an installation."""

import importlib.util
import shlex
import sys

from akw.base.errors import Unavailable

_MODULES = {
    "semantic": ("onnxruntime", "tokenizers", "huggingface_hub", "numpy"),
    "llm": ("anthropic", "openai"),
    "mcp": ("mcp", "tomlkit"),
    "ui": ("starlette", "uvicorn", "jinja2", "markdown_it"),
}


def has(extra: str) -> bool:
    return all(map(importlib.util.find_spec, _MODULES[extra]))


def require(extra: str) -> None:
    if not has(extra):
        option = f" --{extra}" if extra in ("semantic", "llm") else ""
        pip = f"{shlex.quote(sys.executable)} -m pip install '.[{extra}]'"
        raise Unavailable(
            f"This needs akw's `{extra}` extra, which is not installed.",
            hint=f"In akw's checkout, run `./install.sh{option}`, or `{pip}`.",
        )
