"""akw: a file-first memory for coding agents. `docs/python.md` describes the public names."""

from __future__ import annotations

TYPE_CHECKING = False  # Every hook imports this module, so it loads nothing until a name is used.
if TYPE_CHECKING:
    from os import PathLike

    from akw.api import Memory
    from akw.base.errors import AkwError
    from akw.briefing.text import Briefing
    from akw.search.hit import Hit

__version__ = "0.4.0"
__all__ = ["AkwError", "Briefing", "Hit", "Memory", "open"]

_MODULE_OF = {
    "AkwError": "akw.base.errors",
    "Briefing": "akw.briefing.text",
    "Hit": "akw.search.hit",
    "Memory": "akw.api",
}


def open(
    data_dir: str | PathLike[str] | None = None, *, folder: str | PathLike[str] | None = None, as_curator: bool = False
) -> Memory:
    """Open a data folder: by default the one that the commands use. `folder` says which project the caller is in."""
    from akw.api import Memory

    return Memory(data_dir, folder=folder, as_curator=as_curator)


def __getattr__(name: str) -> object:
    """Load a public class when it is first used."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'akw' has no attribute {name!r}")
    module = __import__(_MODULE_OF[name], fromlist=[name])
    return getattr(module, name)
