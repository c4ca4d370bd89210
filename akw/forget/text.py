"""Forgetting a piece of text wherever it was captured."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from akw.base import files
from akw.base.errors import Invalid
from akw.base.old_encodings import decode_stored
from akw.base.text import clean
from akw.capture import drafts, rollback
from akw.forget import decisions, kinds, names, page_text, records, traces, wipe
from akw.forget.plan import Plan
from akw.forget.prose import Cleaner
from akw.forget.traces import Trace
from akw.journal import database, erase, hook_errors, sessions
from akw.journal.drafts import follow_rewrite, of_segment
from akw.markdown import escape, frontmatter
from akw.markdown.page import Page, load_pages, parse_page
from akw.pages import archive
from akw.vault import found_page, matcher, tombstones
from akw.vault.matcher import Hashed
from akw.vault.scan import READ_ENDINGS, scan
from akw.vault.store import Change, digest
from akw.work.ledger_page import Item
from akw.workspace import Workspace

MIN_CHARS = 3
_MIN_UNSPACED_CHARS = 2  # Many Chinese and Japanese names have no more.
_PAGES_NAMED = 10


@dataclass
class _Found:
    """Where a text is."""

    rewritable: set[str] = field(default_factory=set)
    """All the pages that forgetting may change, whether or not they hold it."""
    pages: set[str] = field(default_factory=set)
    in_structure: set[str] = field(default_factory=set)
    """The pages that will keep it in a folder's name, a keyword or the like."""
    earlier_pages: set[str] = field(default_factory=set)
    """The pages that held it once, by what the journal says."""
    group_ids: set[str] = field(default_factory=set)
    turn_ids: set[int] = field(default_factory=set)
    records: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Erased:
    """What carrying out a tombstone did."""

    was_held: bool = False
    """Whether anything here still held one of the texts."""
    new_paths: dict[str, str] = field(default_factory=dict)
    """By its old path, the new one of each page that was renamed."""


def plan_text(space: Workspace, text: str) -> Plan:
    """Find the turns, pages and records that hold a text, and the files that will keep it."""
    _require_long_enough(text)
    cleaner = Cleaner(_forms(text))
    found = _find(space, cleaner)
    renamed = cleaner.names.rename(found.rewritable, found.pages, ())
    cleaned = found.rewritable.union(found.records)
    remaining = traces.find(space, cleaner.names.holds, except_for=cleaned, in_binary=cleaner.matcher.holds_anywhere)
    what = "only in a folder's name, a label, an id, a date or a keyword"
    remaining += [Trace(clean(path), what) for path in sorted(found.in_structure)]
    remaining += traces.in_sources(space, cleaner.names.holds)
    return Plan(
        sessions=sorted(found.group_ids),
        turns=len(found.turn_ids),
        pages=sorted(found.pages.union(renamed)),
        remaining=remaining,
        records=found.records,
        samples=cleaner.samples,
    )


def forget_text(space: Workspace, text: str) -> None:
    """Write a text's tombstone, so that a kill cannot bring it back, and then replace the text everywhere."""
    forms = _forms(text)
    entries = [tombstones.text_entry(form) for form in forms]
    name = names.as_name(text)
    if names.is_distinctive(name):
        entries.append(tombstones.text_entry(name, tombstones.NAME))
    tombstones.add(space.vault, texts=entries)
    rollback.keep_tombstones(space.journal, space.vault)
    _prepare(space)
    _erase(space, Cleaner(forms))


def erase_hashed(space: Workspace, texts: list[Hashed], name_hashes: list[Hashed]) -> Erased:
    """Replace the texts that tombstones stand for."""
    _prepare(space)
    seeker = Cleaner(hashes=texts)
    _find(space, seeker)
    # A title or a name may hold only the start of a text, which takes its spelling to recognise.
    new_paths = _erase(space, Cleaner(seeker.spellings, texts, name_hashes))
    _name_what_is_left(space, seeker)
    return Erased(bool(seeker.samples), new_paths)


def _name_what_is_left(space: Workspace, cleaner: Cleaner) -> None:
    """Add a remark on the pages that hold a text and are never rewritten, since no preview named them here."""
    root = space.locations.vault
    others = scan(root, endings=READ_ENDINGS).stamps.keys() - {page.path for page in _rewritable_pages(space)}
    paths = [path for path in sorted(others) if not path.startswith(tombstones.FOLDER)]
    left = [path for path in paths if traces.holds(os.path.join(root, path), cleaner.matcher.holds)]
    if left:
        listed = ", ".join(left[:_PAGES_NAMED]) + (", …" if len(left) > _PAGES_NAMED else "")
        remark = f"Forgotten text is still in pages that akw does not rewrite: {clean(listed)}"
        if remark not in space.remarks:
            space.remarks.append(remark)


def _require_long_enough(text: str) -> None:
    letters = text.strip()
    fewest = _MIN_UNSPACED_CHARS if letters and all(map(matcher.is_unspaced, letters)) else MIN_CHARS
    if min(len(letters), len(matcher.fold(letters).strip())) < fewest:
        raise Invalid(f"The text is shorter than {fewest} characters.", hint="Give the whole of what should go.")


def _forms(text: str) -> list[str]:
    """A text, and what a title makes of it if that differs."""
    simplified = escape.plain(text, len(text) + 9)
    # Without its markup, one word such as `#secret` is another word, which may be meant to stay.
    if " " in simplified and matcher.fold(simplified) != matcher.fold(text):
        return [text, simplified]
    return [text]


def _find(space: Workspace, cleaner: Cleaner) -> _Found:
    """Look in pages, turns, history and records. It changes nothing."""
    found = _Found()
    for page in _rewritable_pages(space):
        found.rewritable.add(page.path)
        cleaner.where = clean(page.path)
        cleaned = page_text.without(cleaner, page.path, page.text, "\n")
        if cleaned != page.text:
            found.pages.add(page.path)
        if cleaner.matcher.holds(f"{cleaner.names.cleaned(page.path)}\0{cleaned}"):
            found.in_structure.add(page.path)

    segment_ids = set()
    for group_id, segment_id, turn_id, text in erase.said(space.reader):
        cleaner.where = f"session {group_id}"
        if cleaner.plain(text) != text:
            found.group_ids.add(group_id)
            segment_ids.add(segment_id)
            if turn_id is not None:
                found.turn_ids.add(turn_id)
    found.earlier_pages = {record.path for each in segment_ids for record in of_segment(space.reader, each)}

    for path, data in erase.versions(space.reader):
        cleaner.where = f"history of {path}"
        if _cleaned_version(cleaner, path, data) != data:
            found.earlier_pages.add(path)
    found.records = records.holding(space, cleaner)
    return found


def _rewritable_pages(space: Workspace) -> Iterator[Page]:
    """The drafts and work pages, wherever a person has put them. Any other page is only named."""
    root = space.locations.vault
    scanned = scan(root)
    gone = [path for path in erase.page_names(space.reader) if path not in scanned.stamps]
    moved_names = {archive.draft_name(path) for path in gone if kinds.is_in_own_folder(path)}
    # To write through a link could change a curated page.
    paths = sorted(scanned.stamps.keys() - set(scanned.links))
    for page in load_pages(root, (path for path in paths if kinds.is_in_own_folder(path) or kinds.may_be_draft(path))):
        was_moved = archive.draft_name(page.path) in moved_names and not page.path.startswith("0_configs/")
        is_draft = kinds.is_in_own_folder(page.path) or was_moved or kinds.is_session(page) or kinds.is_proposal(page)
        if is_draft and page.is_utf8 and not page.is_drawing:  # Its JSON, often compressed, would keep the text.
            yield page


def _prepare(space: Workspace) -> None:
    wipe.prepare(space)
    drafts.write(space.journal, space.vault, sessions.undrafted(space.journal))


def _erase(space: Workspace, cleaner: Cleaner) -> dict[str, str]:
    """Replace a text in names, the journal, pages and records, and remove other copies. Returns new paths by old."""
    db = space.journal
    with space.vault.change("Forgot") as change:
        found = _find(space, cleaner)
        new_paths = _rename_pages(space, change, cleaner, found)
        paths = {new_paths.get(path, path) for path in found.rewritable}
        with database.transaction(db):
            segment_ids = erase.replace_said(db, cleaner.plain)
        # Writing a draft again also mends a title or a summary that held only the start of the text.
        drafts.write(db, space.vault, segment_ids)
        rewriter = _Rewriter(space, change, cleaner)
        rewriter.clean_pages(paths)
        with database.transaction(db):
            erase.replace_versions(db, rewriter.clean_version)
            erase.replace_hashes(db, rewriter.new_hashes)
            erase.replace_remarks(db, cleaner.markdown)
    records.replace_text(space, cleaner)
    if traces.holds(space.locations.failures, cleaner.matcher.holds):
        hook_errors.clear(space.locations)
    wipe.remove_copies(space)
    return new_paths


def _rename_pages(space: Workspace, change: Change, cleaner: Cleaner, found: _Found) -> dict[str, str]:
    """Take the text out of pages' names, and the former names that the journal has. Returns new paths by old."""
    holding = found.pages | found.earlier_pages
    new_paths = cleaner.names.rename(found.rewritable, holding, scan(space.vault.root).stamps)
    former = [path for path in erase.page_names(space.journal) if not space.vault.exists(path)]
    new_former = {path: cleaner.names.cleaned_former(path, space.vault.exists, held=path in holding) for path in former}
    with database.transaction(space.journal):
        erase.replace_paths(space.journal, new_former | new_paths)
        for path, new_path in new_paths.items():
            change.rename_quietly(path, new_path)
    return new_paths


def _cleaned_version(cleaner: Cleaner, path: str, data: bytes) -> bytes:
    decoded = decode_stored(data)
    cleaned = page_text.without(cleaner, path, decoded.text, decoded.newline)
    return data if cleaned == decoded.text else decoded.encode(cleaned)


class _Rewriter:
    """Rewrites pages and their earlier versions, and notes how their hashes change."""

    def __init__(self, space: Workspace, change: Change, cleaner: Cleaner) -> None:
        self._space = space
        self._change = change
        self._cleaner = cleaner
        self.new_hashes: dict[str, str] = {}

    def clean_pages(self, paths: set[str]) -> None:
        """Take the text out of these pages. What a person approved or locked stays so."""
        plans = decisions.in_plans_of(self._space, paths)
        items = {item.path: item for plan in plans for item in plan.items}
        for path in sorted(paths):
            self._rewrite(path, partial(self._without_text, path, items.get(path)))
        for plan in plans:
            for path, hashes in decisions.renewed(self._space, plan):
                self._rewrite(path, partial(_with_properties, hashes))

    def clean_version(self, path: str, data: bytes) -> bytes:
        """A version from history without the text."""
        cleaned = _cleaned_version(self._cleaner, path, data)
        if cleaned != data and kinds.is_in_own_folder(path):
            self.new_hashes.setdefault(digest(data), digest(cleaned))
        return cleaned

    def _without_text(self, path: str, item: Item | None, text: str, newline: str) -> str:
        cleaned = page_text.without(self._cleaner, path, text, newline)
        if item and cleaned != text:
            return decisions.with_text_as_written(self._cleaner, item, text, cleaned, newline)
        if cleaned != text and found_page.SEAL in text and found_page.is_untouched(parse_page(path, text)):
            return found_page.sealed(path, cleaned, newline)  # This is no person's edit.
        return cleaned

    def _rewrite(self, path: str, edit: Callable[[str, str], str]) -> None:
        """Pass a page's text and line end through `edit`. A draft that was akw's own stays so."""
        before = self._space.vault.read_bytes(path)
        decoded = files.decode(before)
        edited = edit(decoded.text, decoded.newline) if decoded.is_valid else decoded.text
        if edited == decoded.text:
            return
        after = decoded.encode(edited)
        try:
            self._change.write_derived(path, after, replacing=before)
        except files.SavedMeanwhile:
            self._rewrite(path, edit)
            return
        follow_rewrite(self._space.journal, path, digest(before), digest(after))
        self.new_hashes[digest(before)] = digest(after)


def _with_properties(properties: dict[str, str], text: str, newline: str) -> str:
    return frontmatter.set_properties(text, properties, newline)
