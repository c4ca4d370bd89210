"""An export: working out what the repository should hold, and then writing it or saying what differs."""

import math
import os
from dataclasses import dataclass, field, replace

from akw import hosts
from akw.base import files
from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.current_project import is_in_no_project, project_here
from akw.export import block, page_section, places, skill_copies, skill_files
from akw.export.block import Section
from akw.guidance import choice
from akw.index.entry import Entry
from akw.markdown.page import load_page, load_pages
from akw.vault import personal
from akw.vault.scan import Scan
from akw.workspace import Workspace

DEFAULT_FILE = "AGENTS.md"


@dataclass
class Export:
    """What an export holds, and how the repository differed from that."""

    file: str
    pages: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    global_pages: int = 0
    """How many of the pages hold in every project."""
    personal_left_out: int = 0
    differences: list[str] = field(default_factory=list)
    up_to_date: bool = True
    """Whether there was nothing to change."""
    written: bool = False


def export(space: Workspace, *, to: str | None = None, skills: str | None = None, check: bool = False) -> Export:
    """Bring the block, and the skills in the folder `skills`, up to date. With `check`, nothing is written.

    A refusal changes nothing.
    """
    if not check:
        space.actor.require_curator("export into the repository")
    space.require_initialised()
    if is_in_no_project(space):
        raise Invalid("The vault is no project.", hint="Run this in the project's folder.")
    path = places.checked(space, os.path.join(Checkout(space.folder).top, DEFAULT_FILE) if to is None else to)
    result = Export(places.shown(space, path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise Invalid(f"{result.file} is not a plain file.", hint="Name a file with --to.")
    before = files.read_bytes(path)
    decoded = files.decode_whole(before or b"", result.file)
    found = block.find(decoded.text, result.file)

    scanned = space.stores.scan()
    entries = _as_teammates_have_them(space, choice.candidates(space, scanned, math.inf).entries)
    membership = choice.Membership(space, project_here(space))
    sections = _sections(space, entries, membership, scanned, result)
    wanted = block.render(sections)
    text = block.replaced(decoded.text, result.file, wanted, decoded.newline)
    is_block_current = wanted == (found.text if found else "")
    if not is_block_current:
        result.differences = _differences(result.file, block.sections_in(decoded.text), sections)
    plan = None
    if skills is not None:
        chosen = skill_files.of_project(space, entries, membership, scanned)
        plan = skill_copies.Plan(space, places.checked(space, skills), chosen)
        result.skills = sorted({name.partition("/")[0] for name in chosen})
        result.differences += plan.differences
    result.up_to_date = not result.differences
    if check:
        return result

    if plan:
        plan.require_no_conflict()
    if not is_block_current:
        _save(path, before, decoded.encode(text))
    if plan:
        plan.carry_out()
    result.written = not result.up_to_date
    _remark_on_hosts(space, path, result.file, sections)
    return result


def _as_teammates_have_them(space: Workspace, entries: list[Entry]) -> list[Entry]:
    """A personal page supersedes a shared one for this person alone."""
    successors = load_pages(space.locations.vault, [entry.path for entry in entries if entry.supersedes])
    own = {page.path for page in successors if personal.is_personal(page)}
    return [replace(entry, supersedes="") if entry.path in own else entry for entry in entries]


def _sections(
    space: Workspace, entries: list[Entry], membership: choice.Membership, scanned: Scan, result: Export
) -> list[Section]:
    """The sections in an order that depends on their words alone. What was taken and left out is noted in `result`."""
    root = space.locations.vault
    chosen, merged = choice.choose(root, entries, membership, scanned)
    ranked = []
    for entry in chosen:
        if entry.tier != "knowledge":
            continue  # A skill or a persona is for when it is called on.
        page = load_page(root, entry.path)
        if personal.is_personal(page):
            result.personal_left_out += 1
            continue
        result.global_pages += entry.pinned and not (entry.project or entry.project_id)
        section = page_section.of(page, merged.get(entry.path))
        ranked.append(((not entry.pinned, section.title.casefold(), section.text, entry.path), section))
    ranked.sort(key=lambda each: each[0])
    result.pages = [rank[-1] for rank, _ in ranked]
    return list(dict.fromkeys(section for _, section in ranked))


def _differences(name: str, held: list[Section], wanted: list[Section]) -> list[str]:
    held_titles = {section.title for section in held}
    wanted_words = {section.words for section in wanted}
    wanted_titles = {section.title for section in wanted}
    same = {section.words for section in held}
    found = [
        f"{name}: {'changed' if section.title in held_titles else 'added'}: {section.title}"
        for section in wanted
        if section.words not in same
    ]
    gone = [section for section in held if section.title not in wanted_titles and section.words not in wanted_words]
    found += [f"{name}: removed: {section.title}" for section in gone]
    return found or [f"{name}: changed: the block's opening, layout or order"]


def _save(path: str, before: bytes | None, after: bytes) -> None:
    """Write the file. One that held only the block goes with it."""
    if not after and not os.path.islink(path):
        files.remove(path)
        return
    os.makedirs(os.path.dirname(os.path.realpath(path)), exist_ok=True)
    files.write_atomic(path, after, mode=0o644, replacing=before)


def _remark_on_hosts(space: Workspace, path: str, name: str, sections: list[Section]) -> None:
    """Tell the person of each connected host that would not load the whole block."""
    top = Checkout(space.folder).top
    for host in hosts.names_with(hosts.INSTRUCTIONS):
        instructions = hosts.load_instructions(host)
        try:
            if b"akw" not in (files.read_bytes(hosts.load_setup(host).hooks_file()) or b""):
                continue
            loaded = block.sections_in(instructions.loaded(top).get(os.path.realpath(path), ""))
        except (OSError, ValueError):
            continue  # The export itself is done.
        if len(loaded) < len(sections):
            how_much = "only a part of" if loaded else "no guidance from"
            advice = instructions.ADVICE.format(name=name)
            space.remarks.append(f"{hosts.named(host).label} loads {how_much} {name}. {advice}")
