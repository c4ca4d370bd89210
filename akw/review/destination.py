"""Where a draft goes when it is promoted or rejected, and which files go with it."""

import os
import re

from akw.base.errors import Conflict, Invalid
from akw.markdown import canvas, links
from akw.markdown.page import Page
from akw.review import skill_draft
from akw.vault import filenames, skill_page, tiers
from akw.vault.scan import every_file, scan
from akw.workspace import Workspace

SKILL_DRAFTS = tiers.FOLDER_OF["skill_draft"]

_FOLDER_OF_KIND = {"preference": "preferences", "lesson": "preferences", "pitfall": "patterns", "howto": "patterns"}
_RANDOM_SUFFIX = re.compile(r"-[0-9a-f]{4}$")  # `akw propose` adds it to a file's name.
_WHOLE_PATH = re.compile(r"\d_|work/|[/.~]")


def when_promoted(space: Workspace, draft: Page, to: str) -> str:
    """The path that a draft takes as a curated page. `to` is the curator's choice, or ""."""
    if skill_draft.is_written_as_one(draft):
        target = _skill_path(space, draft, _from_root(space, to or _domain_of(draft), tiers.SKILLS))
    elif to and _is_among_skills(_from_root(space, to, tiers.KNOWLEDGE)):
        target = _skill_path(space, draft, _from_root(space, to, tiers.KNOWLEDGE))
    else:
        target = space.vault.resolve(_page_path(space, draft, to))
    check_curated(target)
    if space.vault.exists(target):
        other_way = "remove it with `akw memory rm`" if skill_draft.is_skill(target) else "add to it with --into"
        raise Conflict(f"Page already exists: {target}", hint=f"Choose another with --to, or {other_way}.")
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
    has_own_folder = draft.path.endswith("/SKILL.md") and folder not in ("1_drafts", *tiers.FOLDERS)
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
    if path.endswith(canvas.ENDING):
        raise Invalid(f"{path} is a canvas, which akw does not write to.", hint="Give a Markdown page.")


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


def _from_root(space: Workspace, to: str, folder: str) -> str:
    """Where `to` leads. It is a path from the vault's root, or else from `folder`."""
    return space.vault.resolve(to if _WHOLE_PATH.match(to) else f"{folder}/{to}")


def _is_among_skills(path: str) -> bool:
    return f"{path}/".startswith(tiers.SKILLS + "/")


def _skill_path(space: Workspace, draft: Page, place: str) -> str:
    """A skill's new path. `place` is the folder of a domain, the skill's own folder, or its SKILL.md."""
    folder = place.removesuffix("/SKILL.md")
    if not _is_among_skills(folder) or folder.lower().endswith(".md"):
        raise Invalid(
            f"{place} is not the place of a skill, which is a SKILL.md in a folder of its own.",
            hint=f"Give one such as {tiers.SKILLS}/DOMAIN/NAME/SKILL.md.",
        )
    depth = folder.removeprefix(tiers.SKILLS).count("/")
    is_own_folder = depth > 1 or (depth == 1 and folder != place)
    if not is_own_folder:
        folder += f"/{_skill_name(draft)}"
    target = space.vault.resolve(f"{folder}/SKILL.md")
    _check_not_nested(space, draft, target)
    return target


def _skill_name(draft: Page) -> str:
    name = draft.get("name") or _name_of(draft)
    return name if skill_page.is_name(name) else filenames.slug(name) or draft.stem


def _check_not_nested(space: Workspace, draft: Page, target: str) -> None:
    """Raise if one skill would be inside another's folder, where a host takes it for a part of that one."""
    folder = target.removesuffix("SKILL.md")
    for path in (*scan(space.vault.root, tiers.SKILLS).stamps, *moves(space, draft, target).values()):
        is_nested = path.startswith(folder) or folder.startswith(path.removesuffix("SKILL.md"))
        if is_nested and path != target and skill_draft.is_skill(path):
            raise Invalid(
                f"Of the skills {target} and {path}, one would be inside the other's folder.",
                hint="Give each a folder of its own.",
            )


def _domain_of(skill: Page) -> str:
    parts = skill.path.removeprefix(SKILL_DRAFTS + "/").split("/")
    has_domain = skill.path.startswith(SKILL_DRAFTS + "/") and len(parts) == 3  # DOMAIN/SLUG/SKILL.md
    return f"{tiers.SKILLS}/{parts[0] if has_domain else 'general'}"


def _unused_path(space: Workspace, stem: str, ending: str = ".md") -> str:
    """A path that no page has, with a number after the stem if need be."""
    path = f"{stem}{ending}"
    number = 1
    while space.vault.exists(path):
        number += 1
        path = f"{stem}-{number}{ending}"
    return path
