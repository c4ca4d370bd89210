"""Which skills an export copies, and what each of their files holds in the copy."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from akw.base import files
from akw.base.errors import Conflict
from akw.base.text import clean
from akw.guidance.choice import Membership
from akw.index.entry import Entry, entry_of
from akw.markdown.page import Page, load_pages, parse_page, with_line_feeds
from akw.redaction.redact import redact
from akw.search import trust
from akw.skills import catalogue, sources, words
from akw.vault import filenames, personal, skill_page
from akw.vault.scan import Scan, every_file
from akw.workspace import Workspace

_OWN_DOMAIN = "akw"  # These skills are about akw, and of no use without it.


@dataclass(frozen=True)
class File:
    data: bytes
    is_program: bool


def of_project(space: Workspace, entries: list[Entry], membership: Membership, scanned: Scan) -> dict[str, File]:
    """The files of the project's skills, by their paths in a host's flat folder of skills."""
    successors = trust.successors(space.locations.vault, entries, scanned.stamps)
    tracer = sources.Tracer(space, scanned.stamps, successors)
    listed = [item.path for item in catalogue.every(space, catalogue.SKILL) if item.domain != _OWN_DOMAIN]
    taken: dict[str, str] = {}
    for skill in load_pages(space.locations.vault, [path for path in listed if path not in scanned.excluded]):
        standings = [tracer.standing(source) for source in sources.listed_in(skill)]
        pages = [skill, *(standing.page for standing in standings if standing.page)]
        entry = entry_of(skill, 0)
        entry = replace(entry, project=entry.project or skill_page.metadata_of(skill).get("project", ""))
        is_anothers = any(map(membership.is_anothers, [entry, *(entry_of(page, 0) for page in pages[1:])]))
        if is_anothers or any(map(personal.is_personal, pages)) or skill.path in successors or trust.is_expired(entry):
            continue
        has_excluded_source = any(page.path in scanned.excluded for page in pages)
        if has_excluded_source:
            space.remarks.append(f"Left out {clean(skill.stem)}, as Obsidian's settings exclude one of its sources.")
        elif any(not each.page or each.successor or each.is_expired for each in standings):
            name = clean(skill.stem)
            space.remarks.append(f"Left out {name}, as a source is no longer current. Run `akw skill rebuild {name}`.")
        elif taken.setdefault(skill.stem, skill.path) != skill.path:
            both = clean(f"{taken[skill.stem]} and {skill.path}")
            raise Conflict(f"Two skills have one name: {both}.", hint="Rename one, then export again.")
    return {f"{name}/{part}": file for name, path in taken.items() for part, file in _files_of(space, path)}


def _files_of(space: Workspace, skill: str) -> Iterator[tuple[str, File]]:
    """A skill's files, by their paths in its folder. A link may lead to anything, so none is followed."""
    root = os.path.realpath(space.locations.vault)
    folder = skill.removesuffix(skill_page.FILE)
    for path in sorted(every_file(root, folder.rstrip("/"))):
        full = os.path.join(root, *path.split("/"))
        if "/__pycache__/" in path or filenames.is_conflict_copy(path):
            continue
        if os.path.islink(full) or not os.path.isfile(full):
            space.remarks.append(f"Left out {clean(path)}, which is a link or no plain file.")
            continue
        data = files.read_bytes(full) or b""
        decoded = files.decode(data)
        if "\0" not in decoded.text:
            text = with_line_feeds(decoded.text)
            if path.lower().endswith(".md"):
                page = parse_page(path, text)
                if personal.is_personal(page):
                    continue
                shared = _without_own_notes(page, is_the_skill=path == skill)
            else:
                shared = text
            redacted = redact(shared)
            if redacted != shared:
                space.remarks.append(f"The copy of {clean(path)} has a secret or a private part taken out.")
            if redacted != text:
                data = redacted.encode()
        yield path.removeprefix(folder), File(data, is_program=data.startswith(b"#!"))


def _without_own_notes(page: Page, *, is_the_skill: bool) -> str:
    """A page without its quotations, and a skill without the list of its sources, which only the vault can use."""
    head = page.text[: page.body_start]
    if is_the_skill and sources.listed_in(page):
        metadata = sources.in_metadata(skill_page.metadata_of(page), [])
        metadata.pop(sources.BODY_HASH, None)
        head = skill_page.render({**page.properties, skill_page.METADATA: metadata})
    return head + words.without_quotations(page.body)
