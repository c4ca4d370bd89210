"""Compiling a runbook into a skill's folder, its *bundle*, without losing a person's edits; and finding stale ones."""

import json
import os
import stat
from dataclasses import dataclass
from importlib import resources

from akw import skills
from akw.base import files, json_files
from akw.base.errors import AkwError, Conflict, Invalid
from akw.base.locations import is_inside
from akw.redaction.redact import secret_lines
from akw.runbook import check, model, skill_text
from akw.runbook.files import RUNBOOK_FILE, content_hash, leaves_folder, source_files, source_hash
from akw.runbook.model import Fault, Runbook
from akw.vault import filenames, tiers
from akw.workspace import Workspace

MANIFEST = "bundle.json"
FORMAT = 1

_MAX_NAMES_LISTED = 5

Bundle = dict[str, bytes]
"""The content of each file, by its path in the skill's folder."""


@dataclass(frozen=True)
class Compiled:
    """A bundle that was written."""

    name: str
    path: str
    files: list[str]
    source_hash: str
    warnings: list[Fault]


def build_bundle(book: Runbook, language: str, origin: str = "") -> Bundle:
    """The files of a sound runbook's skill, with the manifest last. `origin` is where lint looks for the source."""
    bundle = {RUNBOOK_FILE: book.source, **dict(sorted(book.files.items()))}
    for name in _helpers_needed(book):
        bundle[f"scripts/{name}"] = (resources.files("akw.runbook.helpers") / name).read_bytes()
    bundle["SKILL.md"] = skill_text.skill(book, language).encode()
    manifest = {
        "format": FORMAT,
        "source": origin or None,
        "source_hash": source_hash(book),
        "language": language,
        "files": {name: content_hash(data) for name, data in bundle.items()},
    }
    bundle[MANIFEST] = (json.dumps(manifest, indent=2) + "\n").encode()
    return bundle


def compile_to(space: Workspace, path: str, output: str, *, language: str, force: bool) -> Compiled:
    """Compile a runbook into a folder of its name under `output`. `force` overwrites files edited by hand."""
    if is_inside(output, space.locations.vault):
        space.actor.require_curator("write into the vault with --output")
    book, _ = check.sound(path)
    folder = os.path.join(output, book.name)
    bundle = build_bundle(book, language)
    for name in _check_folder(book, folder, bundle, force=force):
        files.remove(os.path.join(folder, name))
    for name, data in bundle.items():
        target = os.path.join(folder, name)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if files.read_bytes(target) != data:
            files.write_atomic(target, data, mode=0o644, durable=False)
    _finish_folder(book, folder)
    return Compiled(book.name, folder, list(bundle), source_hash(book), book.faults)


def compile_into_vault(space: Workspace, path: str, *, domain: str | None, language: str, force: bool) -> Compiled:
    """Compile a runbook into the vault's skills. An agent's goes among the skill drafts.

    With no `domain`, it goes where it was compiled before.
    """
    space.require_initialised()
    book, _ = check.sound(path)
    if domain is None:
        domain = _earlier_domain(space, book.name)
    if not domain or filenames.slug(domain) != domain:
        raise Invalid(f"{domain!r} is not a domain.", hint="Use lower-case words with hyphens.")
    _refuse_secrets(book)
    root = space.locations.vault
    bundle = build_bundle(book, language, _origin(book, root))
    folder = _folder_in_vault(space, domain, book.name)
    with space.vault.change(f"Compiled {book.name}") as change:
        for name, data in bundle.items():  # A refusal must not leave half a bundle.
            change.check_claims(space.vault.resolve(f"{folder}/{name}"), data)
        for name in _check_folder(book, os.path.join(root, folder), bundle, force=force):
            change.delete(f"{folder}/{name}")
        for name, data in bundle.items():
            target = f"{folder}/{name}"
            if space.vault.exists(target):
                # The file is replaced whole, and hand edits were checked for above. A script need not be UTF-8.
                change.replace(target, data, any_encoding=True)
            else:
                change.create(target, data)
    _finish_folder(book, os.path.join(root, folder))
    return Compiled(book.name, folder, list(bundle), source_hash(book), book.faults)


def staleness(root: str, folder: str) -> str:
    """Why a bundle in the vault should be compiled again, or ""."""
    manifest = _read_manifest(os.path.join(root, folder))
    if not manifest:
        return ""
    origin = os.path.join(root, os.path.expanduser(str(manifest.get("source") or "")))
    own_copy = os.path.join(root, folder, RUNBOOK_FILE)
    for source in (origin, own_copy):
        if not os.path.isfile(source):
            continue
        try:
            book, _ = check.check(source)
        except (AkwError, OSError):
            continue
        if source_hash(book) != manifest["source_hash"]:
            return f"The bundle is stale: {source} has changed since it was compiled. Compile it again."
    return ""


def origin_of(folder: str) -> str:
    """The path of the runbook that the bundle in a folder was compiled from, or ""."""
    return str(_read_manifest(folder).get("source") or "")


def _helpers_needed(book: Runbook) -> list[str]:
    steps = list(model.walk(book.steps))
    needed = []
    if any(port.schema for step in steps for port in step.outputs):
        needed.append("validate_schema.py")
    if any(step.tracks_items for step in steps):
        needed.append("checkpoint.py")
    return needed


def _refuse_secrets(book: Runbook) -> None:
    for name, data in source_files(book).items():
        if found := secret_lines(files.decode(data).text):
            line, kind = found[0]
            raise Invalid(f"{name}:{line} looks like a secret ({kind}).", hint="Use an environment variable instead.")


def _origin(book: Runbook, root: str) -> str:
    """The path of a runbook's source for the manifest: from the vault if it is there, and else from home."""
    source = os.path.abspath(book.path)
    if is_inside(source, root):
        origin = os.path.relpath(source, root)
    else:
        origin = source.replace(os.path.expanduser(f"~{os.sep}"), "~/", 1)
    return origin.replace(os.sep, "/")


def _earlier_domain(space: Workspace, name: str) -> str:
    """The domain of the one compiled skill that has this name, and otherwise the default."""
    namesakes = [item for item in skills.every(space, skills.SKILL) if item.slug == name]
    domains = [item.domain or "" for item in namesakes if space.vault.exists(f"{item.source}/{MANIFEST}")]
    is_settled = len(domains) == 1 and domains[0] and filenames.slug(domains[0]) == domains[0]
    return domains[0] if is_settled else "general"


def _folder_in_vault(space: Workspace, domain: str, name: str) -> str:
    if space.actor.is_curator:
        return f"{tiers.SKILLS}/{domain}/{name}"
    drafts = tiers.FOLDER_OF["skill_draft"]
    return f"{drafts}/{name}" if domain == "general" else f"{drafts}/{domain}/{name}"


def _check_folder(book: Runbook, folder: str, bundle: Bundle, *, force: bool) -> list[str]:
    """Raise if writing the bundle would lose a person's edit. Returns the earlier files that it no longer needs."""
    earlier_hashes = _earlier_hashes(folder)
    # When a runbook is compiled from its own copy, the source files are what the person meant to edit.
    is_own_copy = os.path.realpath(book.folder) == os.path.realpath(folder)
    sources = source_files(book) if is_own_copy else {}

    edited = []
    unneeded = []
    for name in sorted({*earlier_hashes, *bundle} - {MANIFEST}):
        data = files.read_bytes(os.path.join(folder, name))
        if data is None:
            continue
        expected = (earlier_hashes.get(name), content_hash(bundle.get(name, b"")))
        if name not in sources and content_hash(data) not in expected:
            edited.append(name)
        if name not in bundle:
            unneeded.append(name)
    if edited and not force:
        listed = ", ".join(edited[:_MAX_NAMES_LISTED])
        raise Conflict(
            f"{listed} in {folder} was edited by hand, or is not akw's, so nothing was written.",
            hint="Move the change into the runbook, or add --force to overwrite it.",
        )
    return unneeded


def _earlier_hashes(folder: str) -> dict[str, object]:
    """The hash of each file that the last compile wrote into this folder."""
    hashes = _read_manifest(folder).get("files")
    if not isinstance(hashes, dict):
        return {}
    return {name: value for name, value in hashes.items() if not leaves_folder(name)}


def _finish_folder(book: Runbook, folder: str) -> None:
    """Make each file executable whose source is, and remove the folders that are left empty."""
    for name in book.files:
        if os.stat(os.path.join(book.folder, name)).st_mode & stat.S_IXUSR:
            os.chmod(os.path.join(folder, name), 0o755)
    for parent, _, _ in os.walk(folder, topdown=False):
        if not os.listdir(parent):
            os.rmdir(parent)


def _read_manifest(folder: str) -> dict[str, object]:
    """A bundle's manifest. It is empty if the file is missing, damaged or not akw's."""
    manifest = json_files.read_note(os.path.join(folder, MANIFEST))
    return manifest if "source_hash" in manifest else {}
