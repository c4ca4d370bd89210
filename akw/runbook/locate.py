"""The vault's runbooks: listing them, and finding one by its name or its path."""

import os
import posixpath
from dataclasses import dataclass

from akw.base.errors import AkwError, Invalid, NotFound, Refused
from akw.base.locations import is_inside
from akw.base.text import clean, closest
from akw.runbook import check, compile, parse
from akw.runbook.files import RUNBOOK_FILE, source_hash
from akw.vault import filenames, tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

FOLDER = "0_configs/runbooks"

SOURCE = "source"
COMPILED = "compiled"
DRAFT = "draft"

_APPROVED_FOLDERS = ("0_configs/", f"{tiers.KNOWLEDGE}/", "3_intelligences/")
_YAML = (".yaml", ".yml")


@dataclass(frozen=True)
class Listed:
    """A runbook in the vault."""

    name: str
    path: str
    state: str
    """One of source, compiled and draft."""
    description: str
    compiled_from: str | None = None
    """For a compiled one, its source: a path in the vault, or else one on the machine that compiled it."""


def every(space: Workspace) -> list[Listed]:
    """The vault's runbooks, by name. One with faults is listed too, so that it can be checked."""
    paths = filter(_may_be_a_runbook, every_file(space.locations.vault))
    listed = filter(None, (_listed(space, path) for path in paths))
    return sorted(listed, key=lambda each: (each.name, each.path))


def locate(space: Workspace, given: str, *, drafts: bool = True) -> str:
    """The file or folder of the runbook that `given` names. Without `drafts`, the name of a draft is refused."""
    found = _find(space, given, drafts=drafts)
    if found:
        return os.path.join(space.locations.vault, found.path)
    if not drafts and is_inside(given, os.path.join(space.locations.vault, "1_drafts")):
        space.remarks.append(f"{clean(given)} is a draft, which nobody has approved.")
    return given


def locate_source(space: Workspace, given: str) -> str:
    """What to compile. The name of a compiled runbook stands for its source, if that is still there."""
    found = _find(space, given, drafts=not space.actor.is_curator)
    if not found:
        return given
    origin = found.compiled_from
    if origin and not origin.startswith("1_drafts/"):
        source = os.path.join(space.locations.vault, os.path.expanduser(origin))
        if os.path.isfile(source):
            space.remarks.append(f"Its source is {clean(origin)}.")
            return source
    return os.path.join(space.locations.vault, found.path)


def _find(space: Workspace, given: str, *, drafts: bool) -> Listed | None:
    """The vault's runbook that `given` names, or None if it is to be taken as a path on this machine."""
    is_spelt_as_a_path = given.endswith(_YAML) or "/" in given or os.sep in given
    if os.path.isfile(os.path.join(given, RUNBOOK_FILE)) or (is_spelt_as_a_path and os.path.isfile(given)):
        return None
    known = every(space)
    wanted = given.rstrip("/")
    named = [each for each in known if each.name == wanted] or [each for each in known if wanted in _paths_of(each)]
    if named:
        return _choose(space, wanted, named, drafts=drafts)
    if os.path.isfile(given) or given.endswith(_YAML):
        return None
    near = closest(wanted, [each.name for each in known])
    hint = f"Did you mean {near}?" if near else "Give its YAML file, or a name from `akw runbook list`."
    raise NotFound(f"Runbook not found: {clean(given)}", hint=hint)


def _choose(space: Workspace, name: str, named: list[Listed], *, drafts: bool) -> Listed:
    """The one runbook that a name stands for. A draft never hides an approved one, nor a compiled copy its source."""
    approved = [each for each in named if each.state != DRAFT]
    if not approved and not drafts:
        raise Refused(
            f"The runbook {clean(name)} is a draft, which nobody has approved: {named[0].path}",
            hint=f"The curator accepts a compiled one in `akw review`, and moves any other into {FOLDER}/.",
        )
    rivals = approved or named
    paths = {each.path for each in rivals}
    originals = [each for each in rivals if each.compiled_from not in paths - {each.path}] or rivals
    if len(originals) > 1 and not _are_alike(space, originals):
        listed = ", ".join(each.path for each in originals)
        raise Invalid(f"Several runbooks have the name {clean(name)}: {listed}.", hint="Give one of those paths.")
    return originals[0]


def _are_alike(space: Workspace, runbooks: list[Listed]) -> bool:
    """Whether these are all copies of one runbook, with the same prompts, schemas and scripts."""
    books = [check.check(os.path.join(space.locations.vault, each.path))[0] for each in runbooks]
    return len(set(map(source_hash, books))) == 1


def _paths_of(runbook: Listed) -> set[str]:
    """The other ways to name a runbook: by its path in the vault, or by the end of its folder's."""
    folder, file = posixpath.split(runbook.path)
    if file != RUNBOOK_FILE:
        return {runbook.path, posixpath.splitext(file)[0]}
    parts = folder.split("/")
    endings = {"/".join(parts[start:]) for start in range(len(parts))}
    return {runbook.path, *endings, *(f"{ending}/SKILL.md" for ending in endings)}


def _may_be_a_runbook(path: str) -> bool:
    if not (path.endswith(f"/{RUNBOOK_FILE}") or (path.endswith(_YAML) and "runbook" in path)):
        return False
    is_set_aside = "/_archived/" in path or path.startswith(f"{tiers.CONFLICTS}/")
    return not is_set_aside and not filenames.is_conflict_copy(path)


def _listed(space: Workspace, path: str) -> Listed | None:
    """The runbook in a file. Any file but a `runbook.yaml` is one only if it has steps."""
    full = os.path.join(space.locations.vault, path)
    try:
        book = parse.read(full)
    except (AkwError, OSError):
        space.remarks.append(f"{clean(path)} cannot be read.")
        return None
    folder, file = posixpath.split(path)
    if file != RUNBOOK_FILE and not book.steps and folder != FOLDER:
        return None
    name = book.name or (posixpath.basename(folder) if file == RUNBOOK_FILE else posixpath.splitext(file)[0])
    origin = compile.origin_of(os.path.dirname(full)) if file == RUNBOOK_FILE else ""
    state = COMPILED if origin else SOURCE
    if not path.startswith(_APPROVED_FOLDERS):
        state = DRAFT
    return Listed(clean(name), path, state, clean(" ".join(book.description.split())), origin or None)
