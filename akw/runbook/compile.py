"""A compiled skill's folder: what is in it, writing it without losing a person's edits, and whether it is stale."""

import json
import os
from dataclasses import dataclass
from importlib import resources

from akw.base import files, json_files
from akw.base.errors import AkwError, Conflict, Invalid
from akw.base.locations import is_inside
from akw.redaction.redact import secret_lines
from akw.runbook import check, model, skill_text
from akw.runbook.files import NAME, hash_of, leaves_folder, source_hash
from akw.runbook.model import Fault, Runbook
from akw.vault import filenames, tiers
from akw.workspace import Workspace

MANIFEST = "bundle.json"
FORMAT = 1


@dataclass(frozen=True)
class Compiled:
    name: str
    path: str
    files: list[str]
    source_hash: str
    warnings: list[Fault]


def contents(book: Runbook, language: str, origin: str = "") -> dict[str, bytes]:
    """The manifest is last. `origin` is where lint looks for the source."""
    held = {NAME: book.source, **dict(sorted(book.files.items()))}
    steps = list(model.walk(book.steps))
    needed = {
        "validate_schema.py": any(port.schema for step in steps for port in step.outputs),
        "checkpoint.py": any(step.checkpoint or step.fan_out for step in steps),
    }
    helpers = resources.files("akw.runbook.helpers")
    held |= {f"scripts/{name}": (helpers / name).read_bytes() for name, is_needed in needed.items() if is_needed}
    held["SKILL.md"] = skill_text.skill(book, language).encode()
    manifest = {
        "format": FORMAT,
        "source": origin or None,
        "source_hash": source_hash(book),
        "language": language,
    }
    hashes = {name: hash_of(data) for name, data in held.items()}
    return held | {MANIFEST: (json.dumps(manifest | {"files": hashes}, indent=2) + "\n").encode()}


def compile_to(space: Workspace, path: str, output: str, *, language: str, force: bool) -> Compiled:
    if is_inside(output, space.locations.vault):
        space.actor.require_curator("write into the vault with --output")
    book, _ = check.sound(path)
    folder, held = os.path.join(output, book.name), contents(book, language)
    for name in _outdated(book, folder, held, force=force):
        files.remove(os.path.join(folder, name))
    for name, data in held.items():
        os.makedirs(os.path.dirname(target := os.path.join(folder, name)), exist_ok=True)
        if files.read_bytes(target) != data:
            files.write_atomic(target, data, mode=0o644, durable=False)
    return _finish(book, folder, folder, held)


def compile_into_vault(space: Workspace, path: str, *, domain: str, language: str, force: bool) -> Compiled:
    """An agent's goes among the skill drafts."""
    space.require_initialised()
    book, _ = check.sound(path)
    if not domain or filenames.slug(domain) != domain:
        raise Invalid(f"{domain!r} is not a domain.", hint="Use lower-case words with hyphens.")
    source, root = os.path.abspath(book.path), space.locations.vault
    origin = (
        os.path.relpath(source, root)
        if is_inside(source, root)
        else source.replace(os.path.expanduser(f"~{os.sep}"), "~/", 1)
    )
    held = contents(book, language, origin.replace(os.sep, "/"))
    for name, data in {NAME: book.source, **book.files}.items():
        for line, kind in secret_lines(files.decode(data).text):
            raise Invalid(f"{name}:{line} looks like a secret ({kind}).", hint="Use an environment variable instead.")
    tier = tiers.SKILLS if space.actor.is_curator else tiers.FOLDER_OF["skill_draft"]
    folder = (
        f"{tier}/{book.name}" if domain == "general" and not space.actor.is_curator else f"{tier}/{domain}/{book.name}"
    )
    with space.vault.change(f"Compiled {book.name}") as change:
        for name in _outdated(book, os.path.join(root, folder), held, force=force):
            change.delete(f"{folder}/{name}")
        for name, data in held.items():
            (change.replace if space.vault.exists(f"{folder}/{name}") else change.create)(f"{folder}/{name}", data)
    return _finish(book, os.path.join(root, folder), folder, held)


def staleness(root: str, folder: str) -> str:
    """Why a bundle in the vault should be compiled again, or ""."""
    if not (manifest := _manifest(os.path.join(root, folder))):
        return ""
    stated = os.path.join(root, os.path.expanduser(str(manifest.get("source") or "")))
    for source in (stated, os.path.join(root, folder, NAME)):
        try:
            if os.path.isfile(source) and source_hash(check.check(source)[0]) != manifest.get("source_hash"):
                return f"The bundle is stale: {source} has changed since it was compiled."
        except (AkwError, OSError):
            continue
    return ""


def _outdated(book: Runbook, folder: str, wanted: dict[str, bytes], *, force: bool) -> list[str]:
    """The files of an earlier compile that are no longer needed. Raises if writing would lose a person's edit."""
    noted = _manifest(folder).get("files")
    earlier = (
        {name: value for name, value in noted.items() if not leaves_folder(name)} if isinstance(noted, dict) else {}
    )
    # Compiled from its own copy, the source files are what the person meant to edit.
    own = {NAME, *book.files} if os.path.realpath(book.folder) == os.path.realpath(folder) else set()
    present = {
        name: data
        for name in {*earlier, *wanted} - {MANIFEST}
        if (data := files.read_bytes(os.path.join(folder, name))) is not None
    }
    edited = sorted(
        name
        for name, data in present.items()
        if name not in own and hash_of(data) not in (earlier.get(name), hash_of(wanted.get(name, b"")))
    )
    if edited and not force:
        raise Conflict(
            f"{', '.join(edited[:5])} in {folder} was edited by hand, or is not akw's, so nothing was written.",
            hint="Move the change into the runbook, or add --force to overwrite it.",
        )
    return sorted(present.keys() - wanted.keys())


def _finish(book: Runbook, folder: str, shown: str, held: dict[str, bytes]) -> Compiled:
    for name in book.files:
        if os.stat(os.path.join(book.folder, name)).st_mode & 0o100:
            os.chmod(os.path.join(folder, name), 0o755)
    for parent, _, _ in os.walk(folder, topdown=False):
        if not os.listdir(parent):
            os.rmdir(parent)
    return Compiled(book.name, shown, list(held), source_hash(book), book.faults)


def _manifest(folder: str) -> dict[str, object]:
    manifest = json_files.read_note(os.path.join(folder, MANIFEST))
    return manifest if "source_hash" in manifest else {}
