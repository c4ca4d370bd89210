"""Which paths are in the vault, and who may write them. It stops mistakes; it is not a sandbox."""

import os
import unicodedata
from dataclasses import dataclass

from akw.base.errors import Invalid, Refused
from akw.base.locations import is_inside
from akw.base.source import is_in_source
from akw.base.text import clean, folded
from akw.vault import filenames, tiers

_CURATOR_ONLY = ("0_configs/", "2_knowledges/", "3_intelligences/", f"{tiers.ARCHIVE}/")


@dataclass(frozen=True)
class Actor:
    """Who is acting: an agent, or the curator."""

    name: str
    is_curator: bool
    group_id: str | None = None
    is_agent: bool = False
    """True also for an agent that acts as the curator. What it writes is redacted."""
    host_session: str = ""
    """The session id that an agent's host gave, if it gave one."""

    def require_curator(self, act: str) -> None:
        """Raise unless this actor is the curator. `act` completes "Only the curator may …"."""
        if not self.is_curator:
            raise Refused(
                f"Only the curator may {act}, and this command was run by an agent.",
                hint="Ask the person to run it. If they have asked you to, add --as-curator.",
            )


def resolve(root: str, path: str) -> str:
    """Where `path` really leads, relative to the vault and with forward slashes. Raises if that is outside it."""
    if not path.strip() or "\0" in path:
        raise Invalid(f"{path!r} is not a path.", hint="Give one such as 1_drafts/2_notes/idea.md.")
    if is_in_source(path):
        raise Refused(
            f"{clean(path)} is in a source, which akw only searches and reads.",
            hint="Change the file with an editor, or name a page in the vault.",
        )
    if os.path.isabs(path) or path.startswith(("~", "\\")) or path[1:3] in (":/", ":\\"):
        raise Refused(
            f"The path {clean(path)} is absolute.", hint="Give it relative to the vault, as search prints it."
        )
    if not os.path.lexists(os.path.join(root, path)):
        path = _as_spelt_on_disk(root, path.replace("\\", "/"))
    real_root = os.path.realpath(root)
    # Resolve first: a link inside the drafts folder may point at a curated page.
    target = os.path.realpath(os.path.join(real_root, path))
    if not target.startswith(real_root + os.sep):
        raise Refused(f"The path {clean(path)} leads outside the vault.", hint="Give the path of a page in the vault.")
    relative = target[len(real_root) + 1 :].replace(os.sep, "/")
    if ignores_case(real_root):
        relative = _in_listed_case(real_root, relative)
    if any(part.startswith(".") for part in relative.split("/")):
        raise Refused(f"The path {clean(path)} is hidden, so it is not part of the vault.", hint="Leave out the dot.")
    return relative


def ignores_case(root: str) -> bool:
    """Whether the vault's disk takes names that differ only in case as one, as on macOS and Windows."""
    parent, name = os.path.split(root)
    other = os.path.join(parent, name.swapcase())
    return other != root and os.path.isdir(other) and is_inside(other, root)


def check_draft(path: str) -> None:
    """Raise unless a resolved path is one that an agent may write."""
    for prefix in _CURATOR_ONLY:
        if path.lower().startswith(prefix):
            raise Refused(
                f"Cannot write to `{prefix}`, a curator-only tier: {clean(path)}",
                hint="Write a draft under 1_drafts/ instead; the curator promotes it.",
            )
    if not path.startswith("1_drafts/"):
        raise Refused(
            f"Cannot write to {clean(path)}: a draft goes under 1_drafts/, and the rest is the curator's.",
            hint="Use a path such as 1_drafts/2_notes/idea.md.",
        )


def check_not_a_copy(path: str) -> None:
    """Raise if a page at this path would pass for another machine's version of a page."""
    if f"{path.lower()}/".startswith(tiers.CONFLICTS + "/") or filenames.is_conflict_copy(path):
        raise Refused(
            f"Cannot write to {clean(path)}: only a sync leaves a conflict copy.",
            hint="Use a path such as 1_drafts/2_notes/idea.md.",
        )


def check_new_name(root: str, path: str) -> None:
    """Raise unless each folder and file that `path` would add is valid everywhere."""
    parts = path.split("/")
    for number, name in enumerate(parts, 1):
        fault = filenames.fault(name)
        if fault and not os.path.lexists(os.path.join(root, *parts[:number])):
            raise Invalid(f"The name {clean(name)[:80]!r} {fault}.", hint="Choose another name.")


def _in_listed_case(root: str, path: str) -> str:
    """Spell a path's folders as the disk lists them, since a page's tier goes by their names."""
    *folders, name = path.split("/")
    for depth, folder in enumerate(folders):
        parent = os.path.join(root, *folders[:depth])
        if not os.path.isdir(parent):
            break
        for listed in os.listdir(parent):
            if folded(listed) == folded(folder):
                folders[depth] = listed
                break
    return "/".join([*folders, name])


def _as_spelt_on_disk(root: str, path: str) -> str:
    """Spell a path's accents as the disk does. macOS stores them apart, while keyboards and JSON send them joined."""
    for form in ("NFC", "NFD"):
        spelling = unicodedata.normalize(form, path)
        if os.path.lexists(os.path.join(root, spelling)):
            return spelling
    return path
