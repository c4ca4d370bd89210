"""Finding the page that a caller means, by its path or by a link to it."""

import os

from akw.base.errors import NotFound
from akw.base.locations import is_inside
from akw.base.text import clean, closest
from akw.markdown import links
from akw.pages import source_note
from akw.vault import obsidian_vault
from akw.vault.neighbours import Neighbours
from akw.vault.scan import READ_ENDINGS, scan
from akw.workspace import Workspace


def find_page_or_note(space: Workspace, given: str) -> str:
    """As `find_page`, for a caller that only reads. A name that no page of the vault has may be a source's note."""
    if path := source_note.path_in_source(space, given):
        return path
    try:
        page = find_page(space, given)
    except NotFound:
        if path := source_note.note_linked(space, given):
            return path
        raise
    return _note_meant_instead(space, given, page) or page


def _note_meant_instead(space: Workspace, given: str, page: str) -> str | None:
    """The note that a `[[link]]` leads to in Obsidian, if it is in a source and wins over the page of that name."""
    neighbours = Neighbours(space.vault.root)
    target = links.target_of(given)
    if not given.startswith("[[") or not neighbours.has(target):
        return None
    if neighbours.resolver_among([page]).resolve(target, ""):
        return None
    file = neighbours.resolve(target, "") or ""
    return source_note.path_in_source(space, file) if source_note.exists(space, file) else None


def find_page(space: Workspace, given: str) -> str:
    """The path of the page that `given` names. A skill can be named by its folder."""
    vault = space.vault
    if os.path.isabs(given) and is_inside(given, vault.root):
        given = os.path.relpath(os.path.realpath(given), os.path.realpath(vault.root))
    if not given.startswith("[["):
        path = vault.resolve(given)
        if os.path.isfile(os.path.join(vault.root, path)):
            return path
    paths = scan(vault.root, endings=READ_ENDINGS).stamps
    target = links.target_of(given).rstrip("/")
    if target:
        resolver = links.Resolver(paths, obsidian_vault.prefix_of(vault.root))
        found = resolver.resolve(target, "") or resolver.resolve(f"{target}/SKILL.md", "")
        if found:
            return vault.resolve(found)
    by_name = {links.name_of(path): path for path in paths}
    near = by_name.get(closest(links.name_of(target), by_name))
    hint = f"Did you mean {clean(near)}?" if near else "Find its path with `akw search`."
    raise NotFound(f"Page not found: {clean(given)}", hint=hint)
