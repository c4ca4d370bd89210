"""Where a draft goes when it is promoted or rejected, and which files go with it."""

import os
import re

from akw.base.errors import Conflict, Invalid
from akw.markdown import links
from akw.markdown.page import Page
from akw.vault import filenames, tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

SKILL_DRAFTS = tiers.FOLDER_OF["skill_draft"]

_FOLDER_OF_KIND = {"preference": "preferences", "lesson": "preferences", "pitfall": "patterns", "howto": "patterns"}
_RANDOM_SUFFIX = re.compile(r"-[0-9a-f]{4}$")  # `akw propose` adds it to a file's name.
_WHOLE_PATH = re.compile(r"\d_|work/|[/.~]")


def when_promoted(space: Workspace, draft: Page, to: str) -> str:
    """The path that a draft takes as a curated page. `to` is the curator's choice, or ""."""
    if draft.path.startswith(SKILL_DRAFTS + "/") or draft.path.endswith("/SKILL.md"):
        target = space.vault.resolve(_skill_path(draft, to))
    else:
        target = space.vault.resolve(_page_path(space, draft, to))
    check_curated(target)
    if space.vault.exists(target):
        raise Conflict(f"Page already exists: {target}", hint="Choose another with --to, or add to it with --into.")
    return target


def when_rejected(space: Workspace, draft: Page) -> str:
    """The path under which a rejected draft is kept."""
    ending = "/SKILL.md" if draft.path.endswith("/SKILL.md") else ".md"
    return _unused_path(space, f"{tiers.REJECTIONS}/{draft.stem}", ending)


def when_merged(space: Workspace, draft: Page) -> str:
    """The path under which a draft is kept after it was merged into a page."""
    return _unused_path(space, f"{tiers.MERGED}/{draft.stem}")


def likely_names(path: str) -> set[str]:
    """The names by which links know a draft, and will most likely know it once it is decided on."""
    name = links.name_of(path)
    return {name, _RANDOM_SUFFIX.sub("", name)}


def moves(space: Workspace, draft: Page, target: str) -> dict[str, str]:
    """The new path of each file that moves with a draft. A skill takes its folder with it."""
    folder = draft.path.removesuffix("/SKILL.md")
    has_own_folder = draft.path.endswith("/SKILL.md") and folder != SKILL_DRAFTS
    if not has_own_folder:
        return {draft.path: target}
    new_folder = target.removesuffix("/SKILL.md")
    return {path: new_folder + path.removeprefix(folder) for path in every_file(space.vault.root, folder)}


def check_curated(path: str) -> None:
    """Raise `Invalid` unless the path is in a curated tier."""
    if not tiers.is_curated(path):
        raise Invalid(
            f"{path} is not the place of a curated page.", hint="Give one in 2_knowledges/ or 3_intelligences/."
        )


def _page_path(space: Workspace, draft: Page, to: str) -> str:
    """A page's new path. `to` names a folder or a page, from the vault's root or from the knowledge folder."""
    name = _name_of(draft)
    if not to:
        folder = _FOLDER_OF_KIND.get(draft.get("kind"), "concepts")
        return _unused_path(space, f"{tiers.KNOWLEDGE}/{folder}/{name}")
    if not _WHOLE_PATH.match(to):
        to = f"{tiers.KNOWLEDGE}/{to}"
    if to.endswith("/") or os.path.isdir(os.path.join(space.vault.root, to)):
        return f"{to.rstrip('/')}/{name}.md"
    return to.removesuffix(".md") + ".md"


def _name_of(draft: Page) -> str:
    """A draft's name as a curated page. One that akw gave it follows the title, which may have been reworded."""
    if not draft.get("proposed_by") or not _RANDOM_SUFFIX.search(draft.stem):
        return draft.stem
    return filenames.slug(draft.title) or _RANDOM_SUFFIX.sub("", draft.stem)


def _skill_path(draft: Page, to: str) -> str:
    """A skill's new path. `to` is a domain, a domain and a slug, or a whole path."""
    folder = to.strip("/").removesuffix("/SKILL.md") or _domain_of(draft)
    if not folder.startswith("3_intelligences/"):
        folder = f"{tiers.SKILLS}/{folder}"
    has_slug = folder.count("/") > 2  # 3_intelligences/skills/DOMAIN/SLUG
    if has_slug:
        return f"{folder}/SKILL.md"
    slug = filenames.slug(draft.get("name")) or draft.stem
    return f"{folder}/{slug}/SKILL.md"


def _domain_of(skill: Page) -> str:
    parts = skill.path.removeprefix(SKILL_DRAFTS + "/").split("/")
    has_domain = len(parts) == 3  # DOMAIN/SLUG/SKILL.md
    return parts[0] if has_domain else "general"


def _unused_path(space: Workspace, stem: str, ending: str = ".md") -> str:
    """A path that no page has, with a number after the stem if need be."""
    path = f"{stem}{ending}"
    number = 1
    while space.vault.exists(path):
        number += 1
        path = f"{stem}-{number}{ending}"
    return path
