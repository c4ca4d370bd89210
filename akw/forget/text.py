"""Forgetting a piece of text wherever it was captured."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from akw.base import files
from akw.base.errors import Invalid
from akw.capture import drafts
from akw.forget import records, traces, wipe
from akw.forget.plan import Plan
from akw.journal import database, erase, hook_errors, sessions
from akw.journal.drafts import follow_rewrite
from akw.markdown import escape, frontmatter
from akw.markdown.page import Page, load_pages
from akw.vault import filenames, tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import Change, digest
from akw.workspace import Workspace

MIN_CHARS = 3

_MIN_START_CHARS = 8  # A shorter start of the text could be the start of something else.
_SLUG_CHARS = 200
_MARK_IN_NAMES = "forgotten"
_FIXED_NAMES = ("plan", "spec", "document", "ledger", "SKILL")  # akw finds these pages by name, so none is renamed.

# How a page may spell the text.
_SPELLINGS = {"<": "(?:<|&lt;|‹)", ">": "[>›]", "&": "&(?:amp;)?"}
_BETWEEN_CHARACTERS = "[\\\\\u200b]?"  # An escape: a backslash, or a space of no width.
_BETWEEN_WORDS = r"\s[\s>\\]*+"  # Spaces, or a line break inside a callout.


def plan_text(space: Workspace, text: str) -> Plan:
    """Find the turns, pages and records that hold a text, and the files that will keep it."""
    if len(text.strip()) < MIN_CHARS:
        raise Invalid(f"The text is shorter than {MIN_CHARS} characters.", hint="Give the whole of what should go.")
    pattern = _pattern(text)
    pages = _pages_holding(space, pattern)
    group_ids, turns = erase.groups_holding(space.reader, pattern)
    record_paths = records.holding(space, pattern)
    # A file's name spells several words with hyphens.
    as_name = re.escape(filenames.slug(text, _SLUG_CHARS)) if " " in text else traces.NO_MATCH
    in_files_or_names = re.compile(f"{pattern.pattern}|{as_name}", pattern.flags)
    remaining = traces.find(space, in_files_or_names, except_for=pages.union(record_paths))
    return Plan(sessions=group_ids, turns=turns, pages=sorted(pages), remaining=remaining, records=record_paths)


def forget_text(space: Workspace, text: str) -> None:
    """Write a text's tombstone, and then replace the text everywhere."""
    tombstones.add(space.vault, texts=[tombstones.text_entry(text.strip())])
    erase_text(space, text)


def erase_text(space: Workspace, text: str) -> None:
    """Replace a text in the journal, drafts and records. Write its tombstone first, so a kill cannot bring it back."""
    wipe.prepare(space)
    db = space.journal
    pattern = _pattern(text)
    with space.vault.change("Forgot") as change:
        drafts.write(db, space.vault, sessions.undrafted(db))
        paths = _pages_holding(space, pattern)
        with database.transaction(db):
            segment_ids = erase.replace_text(db, pattern, tombstones.MARK)
        # Writing a draft again also mends a title or a summary that held only the start of the text.
        paths.update(drafts.write(db, space.vault, segment_ids))
        for path in paths:
            _rewrite(space, change, path, partial(_without_text, pattern, text))
        new_names = _rename_pages(space, change, paths, pattern, text)
        _follow_renames(space, change, new_names)
        with database.transaction(db):
            erase.replace_text(db, pattern, tombstones.MARK)
    records.replace_text(space, pattern)
    if traces.holds(space.locations.failures, pattern):
        hook_errors.clear(space.locations)
    wipe.remove_copies(space)


def _pattern(text: str) -> re.Pattern[str]:
    """A pattern for the text in any case: as it is, escaped by a page, broken over lines, or simplified in a title."""
    forms = [text]
    simplified = escape.plain(text, len(text) + 9)
    # Without its markup, one word such as `#secret` is another word, which may be meant to stay.
    if " " in simplified and simplified != text:
        forms.append(simplified)
    return re.compile("|".join(map(_any_spelling, forms)), re.IGNORECASE)


def _any_spelling(text: str) -> str:
    words = []
    for word in text.split():
        characters = [_SPELLINGS.get(character, re.escape(character)) for character in word]
        words.append(_BETWEEN_CHARACTERS.join(characters))
    return _BETWEEN_WORDS.join(words)


def _is_rewritable(path: str) -> bool:
    """Whether forgetting may change a page. It changes drafts and work pages, and only names any other."""
    return path.startswith(("1_drafts/", tiers.WORK + "/"))


def _rewritable_pages(space: Workspace) -> Iterator[Page]:
    root = space.locations.vault
    return load_pages(root, filter(_is_rewritable, scan(root).stamps))


def _pages_holding(space: Workspace, pattern: re.Pattern[str]) -> set[str]:
    return {page.path for page in _rewritable_pages(space) if page.is_utf8 and pattern.search(page.text)}


def _rewrite(space: Workspace, change: Change, path: str, edit: Callable[[str], str]) -> None:
    """Pass a page's text through `edit`. A draft that was akw's own stays so."""
    before = space.vault.read_bytes(path)
    decoded = files.decode(before)
    if not decoded.is_valid:
        return
    edited = edit(decoded.text)
    if edited != decoded.text:
        after = decoded.encode(edited)
        change.write_derived(path, after)
        follow_rewrite(space.journal, path, digest(before), digest(after))


def _without_text(pattern: re.Pattern[str], text: str, content: str) -> str:
    """A page's content with the mark in place of the text."""
    content = pattern.sub(tombstones.MARK, content)
    if "…" in content:
        # A title or a summary may end in the middle of the text.
        for length in reversed(range(_MIN_START_CHARS, len(text))):
            content = content.replace(text[:length] + "…", tombstones.MARK)
    return _with_marks_quoted(content)


def _with_marks_quoted(content: str) -> str:
    """Quote each property's value that now starts with the mark, which YAML would take for a list."""
    block = frontmatter.locate(content)
    if not block:
        return content
    bare_value = rf"(?m)^([\w -]+: +| *- +)({re.escape(tombstones.MARK)}[^\r\n]*)"
    head = re.sub(bare_value, lambda match: match[1] + json.dumps(match[2], ensure_ascii=False), content[: block.end])
    return head + content[block.end :]


def _rename_pages(
    space: Workspace, change: Change, rewritten: set[str], pattern: re.Pattern[str], text: str
) -> dict[str, str]:
    """Take the text out of the rewritten pages' names, and out of the former names that the journal remembers.

    Returns each new name by the old one.
    """
    words = filenames.slug(text, _SLUG_CHARS).split("-")
    whole = "-".join(words) or traces.NO_MATCH
    # A name is made from the title, and may have been cut after any word.
    starts = ["-".join(words[:count]) + r"(?=-[0-9a-f]{6}\b)" for count in reversed(range(1, len(words)))]
    in_present_name = "|".join([whole, *starts])
    in_former_name = rf"\b{whole}\b"

    former = {path for path in erase.page_names(space.journal) if not space.vault.exists(path)}
    new_names = {}
    for path in sorted(rewritten | former):
        folder, _, name = path.removesuffix(".md").rpartition("/")
        if not _is_rewritable(path) or not path.endswith(".md") or name in _FIXED_NAMES:
            continue
        sought = in_present_name if path in rewritten else in_former_name
        new_name = re.sub(sought, _MARK_IN_NAMES, pattern.sub(_MARK_IN_NAMES, name))
        if new_name == name:
            continue
        if path in rewritten:
            if space.vault.exists(f"{folder}/{new_name}.md"):
                new_name += f"-{os.urandom(3).hex()}"
            change.rename_quietly(path, f"{folder}/{new_name}.md")
        erase.replace_path(space.journal, path, f"{folder}/{new_name}.md")
        new_names[name] = new_name
    return new_names


def _follow_renames(space: Workspace, change: Change, new_names: dict[str, str]) -> None:
    """Point the links to renamed pages at their new names, in the journal and in the pages that may be rewritten."""
    if not new_names:
        return
    old_links = {
        new_name: re.compile(rf"(?<=[/\[(]){re.escape(name)}(?=[\]#|]|\.md)") for name, new_name in new_names.items()
    }
    for new_name, old_link in old_links.items():
        erase.replace_text(space.journal, old_link, new_name)
    for page in _rewritable_pages(space):
        for new_name, old_link in old_links.items():
            if old_link.search(page.text):
                _rewrite(space, change, page.path, partial(old_link.sub, new_name))
