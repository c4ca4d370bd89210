"""Forgetting a piece of text wherever it was captured."""

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from akw.base import files
from akw.base.errors import Invalid
from akw.capture.drafts import write
from akw.forget import traces
from akw.forget.wipe import Plan, prepared, wipe
from akw.journal import database, drafts, erase, hook_errors, sessions
from akw.markdown import escape, frontmatter
from akw.markdown.page import Page, load_pages
from akw.vault import filenames, tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import Change, digest
from akw.workspace import Workspace

MIN_CHARS = 3
_FIXED_NAMES = ("plan", "spec", "document", "ledger", "SKILL")


def plan_text(space: Workspace, text: str) -> Plan:
    space.actor.require_curator("forget")
    if len(text.strip()) < MIN_CHARS:
        raise Invalid(f"The text is shorter than {MIN_CHARS} characters.", hint="Give the whole of what should go.")
    pattern = _pattern(text)
    paths = {each.path for each in _rewritable(space) if each.is_utf8 and pattern.search(each.text)}
    group_ids, turns = erase.holding(space.reader, pattern)
    records = [path for path, _ in traces.rewritten(space, pattern)]
    in_names = re.compile(
        f"{pattern.pattern}|{re.escape(filenames.slug(text, 200)) if ' ' in text else '(?!)'}", pattern.flags
    )
    remaining = traces.find(space, in_names, except_for=paths | set(records))
    return Plan(group_ids, turns, sorted(paths), remaining, records=records)


def forget_text(space: Workspace, text: str) -> None:
    tombstones.add(space.vault, texts=[tombstones.text_entry(text.strip())])
    erase_text(space, text)


def erase_text(space: Workspace, text: str) -> None:
    """Once it has its tombstone."""
    db, pattern = prepared(space), _pattern(text)
    with space.vault.change("Forgot") as change:
        write(db, space.vault, sessions.undrafted(db))
        holding = [each.path for each in _rewritable(space) if each.is_utf8 and pattern.search(each.text)]
        with database.transaction(db):
            segment_ids = erase.replace_text(db, pattern, tombstones.MARK)
        # Writing a draft again also mends a title or a summary that held only the start of the text.
        rewritten = {*holding, *write(db, space.vault, segment_ids)}
        for path in rewritten:
            _rewrite(
                space,
                change,
                path,
                lambda content: _quoted(_without_starts(pattern.sub(tombstones.MARK, content), text)),
            )
        _rename(space, change, rewritten, pattern, text)
        with database.transaction(db):
            erase.replace_text(db, pattern, tombstones.MARK)
    for path, content in traces.rewritten(space, pattern):
        files.write_atomic(path, content.encode(errors="replace"))
    if traces.holds(space.locations.failures, pattern):
        hook_errors.clear(space.locations)
    wipe(space)


def _rewrite(space: Workspace, change: Change, path: str, cleaned: Callable[[str], str]) -> None:
    decoded = files.decode(before := space.vault.read_bytes(path))
    if decoded.is_valid and (content := cleaned(decoded.text)) != decoded.text:
        change.write_derived(path, data := decoded.encode(content))
        drafts.follow_rewrite(space.journal, path, digest(before), digest(data))


def _rename(space: Workspace, change: Change, rewritten: set[str], pattern: re.Pattern[str], text: str) -> None:
    """Take the text out of pages' names, the links to them, and the names that the journal remembers."""
    words = filenames.slug(text, 200).split("-")
    earlier = {path for path in erase.page_names(space.journal) if not space.vault.exists(path)}
    # A name is made from the title, and may have been cut after any word.
    starts = ["-".join(words[:count]) + r"(?=-[0-9a-f]{6}\b)" for count in range(len(words) - 1, 0, -1)]
    whole = "-".join(words) or "(?!)"
    renamed: dict[str, str] = {}
    for path in sorted(filter(_is_rewritten, rewritten | earlier)):
        folder, _, name = path[:-3].rpartition("/")
        if name in _FIXED_NAMES:
            continue
        sought = "|".join([whole, *starts]) if path in rewritten else rf"\b{whole}\b"
        if (new := re.sub(sought, "forgotten", pattern.sub("forgotten", name))) == name or not path.endswith(".md"):
            continue
        if path in rewritten:
            new += f"-{os.urandom(3).hex()}" if space.vault.exists(f"{folder}/{new}.md") else ""
            change.rename_quietly(path, f"{folder}/{new}.md")
        erase.replace_path(space.journal, path, f"{folder}/{new}.md")
        renamed[name] = new
    links = {new: re.compile(rf"(?<=[/\[(]){re.escape(name)}(?=[\]#|]|\.md)") for name, new in renamed.items()}
    for new, link in links.items():
        erase.replace_text(space.journal, link, new)
    for each in _rewritable(space) if links else ():
        for new in (new for new, link in links.items() if link.search(each.text)):
            _rewrite(space, change, each.path, partial(links[new].sub, new))


def _quoted(content: str) -> str:
    """To YAML, a value that now starts with the mark would be a list."""
    if not (block := frontmatter.locate(content)):
        return content
    bare = rf"(?m)^([\w -]+: +| *- +)({re.escape(tombstones.MARK)}[^\r\n]*)"
    head = re.sub(bare, lambda match: match[1] + json.dumps(match[2], ensure_ascii=False), content[: block.end])
    return head + content[block.end :]


def _rewritable(space: Workspace) -> Iterator[Page]:
    return load_pages(space.locations.vault, filter(_is_rewritten, scan(space.locations.vault).stamps))


def _without_starts(content: str, text: str) -> str:
    """A title or a summary may end in the middle of the text."""
    for length in range(len(text) - 1, 7, -1) if "…" in content else ():
        content = content.replace(text[:length] + "…", tombstones.MARK)
    return content


def _pattern(text: str) -> re.Pattern[str]:
    """The text in any case, also as a page escapes it, a callout breaks it over lines and a title simplifies it."""
    entities = {"<": "(?:<|&lt;|‹)", ">": "[>›]", "&": "&(?:amp;)?"}

    def loosely(form: str) -> str:
        words = ("[\\\\\u200b]?".join(entities.get(char, re.escape(char)) for char in word) for word in form.split())
        return r"\s[\s>\\]*+".join(words)

    # Without its markup, one word such as `#secret` is another word, which may be meant to stay.
    simplified = escape.plain(text, len(text) + 9)
    forms = dict.fromkeys([text, simplified] if " " in simplified else [text])
    return re.compile("|".join(map(loosely, forms)), re.IGNORECASE)


def _is_rewritten(path: str) -> bool:
    return path.startswith(("1_drafts/", tiers.WORK + "/"))
