"""Where an export may write."""

import os

from akw.base.checkout import Checkout
from akw.base.errors import Invalid, Refused
from akw.base.locations import is_inside
from akw.base.text import clean
from akw.workspace import Workspace


def checked(space: Workspace, given: str) -> str:
    """The full path for one that was given. A link in the repository may be a stranger's, so it must stay inside."""
    if not given.strip() or "\0" in given:
        raise Invalid(f"{given!r} is not a path.", hint="Give one such as AGENTS.md.")
    top = Checkout(space.folder).top
    path = os.path.abspath(os.path.join(os.path.realpath(space.folder), os.path.expanduser(given)))
    real = os.path.realpath(path)
    if _passes_through(path, top) and not is_inside(real, top):
        raise Refused(
            f"{shown(space, path)} leads out of the repository, to {clean(real)}.",
            hint="To write there, give that path itself.",
        )
    if is_inside(real, space.locations.vault) or is_inside(real, os.path.join(top, ".git")):
        raise Refused(f"{shown(space, path)} is in the vault or in git's own folder.", hint="Choose another place.")
    return path


def shown(space: Workspace, path: str) -> str:
    """A path from the project's root, or in full if it is elsewhere."""
    return clean(path.removeprefix(os.path.join(Checkout(space.folder).top, "")))


def _passes_through(path: str, top: str) -> bool:
    parent = os.path.dirname(path)
    return parent != path and (os.path.realpath(parent) == top or _passes_through(parent, top))
