"""Forgetting a piece of text wherever it was captured."""

import os
import re

from akw.base import files
from akw.base.errors import Invalid
from akw.capture import drafting
from akw.forgetting import side_files, traces
from akw.forgetting.wiping import Plan, prepared, wipe
from akw.journal import database, drafts, erasing, failures, sessions
from akw.vault import inert, names, page, tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import Change, digest
from akw.workspace import Workspace

MIN_CHARS = 3


def plan_text(space: Workspace, text: str) -> Plan:
    space.actor.require_curator("forget")
    if len(text.strip()) < MIN_CHARS:
        raise Invalid(f"The text is shorter than {MIN_CHARS} characters.", hint="Give the whole of what should go.")
    pattern = _pattern(text)
    paths = {
        each.path
        for each in page.load_each(space.locations.vault, scan(space.locations.vault).stamps)
        if _is_rewritten(each.path) and pattern.search(each.text)
    }
    group_ids, turns = erasing.holding(space.reader, pattern)
    records = [path for path, _ in side_files.rewritten(space, pattern)]
    remaining = traces.find(space, pattern, except_for=paths | set(records))
    return Plan(group_ids, turns, sorted(paths), remaining, records=records)


def forget_text(space: Workspace, text: str) -> None:
    tombstones.add(space.vault, texts=[tombstones.text_entry(text.strip())])
    erase_text(space, text)


def erase_text(space: Workspace, text: str) -> None:
    """Once it has its tombstone."""
    db, pattern = prepared(space), _pattern(text)
    with space.vault.change("Forgot") as change:
        drafting.write(db, space.vault, sessions.undrafted(db))
        holding = [
            each.path
            for each in page.load_each(space.locations.vault, scan(space.locations.vault).stamps)
            if _is_rewritten(each.path) and pattern.search(each.text)
        ]
        with database.transaction(db):
            segment_ids = erasing.replace_text(db, pattern, tombstones.MARK)
        # Writing a draft again also mends a title or a summary that held only the start of the text.
        for path in dict.fromkeys(holding + drafting.write(db, space.vault, segment_ids)):
            _rewrite(space, change, path, pattern, text)
        with database.transaction(db):
            erasing.replace_text(db, pattern, tombstones.MARK)
    for path, content in side_files.rewritten(space, pattern):
        files.write_atomic(path, content.encode(errors="replace"))
    if traces.holds(space.locations.failures, pattern):
        failures.clear(space.locations)
    wipe(space)


def _rewrite(space: Workspace, change: Change, path: str, pattern: re.Pattern[str], text: str) -> None:
    before = space.vault.read_bytes(path)
    decoded = files.decode(before)
    cleaned = _without_starts(pattern.sub(tombstones.MARK, decoded.text), text)
    if cleaned != decoded.text:
        change.write_derived(path, data := decoded.encode(cleaned))
        drafts.follow_rewrite(space.journal, path, digest(before), digest(data))
    folder, _, name = path.rpartition("/")
    words = names.slug(text, 200).split("-")
    # A name is made from the title, and may have been cut after any word.
    starts = (
        "-".join(words[:count]) + ("" if count == len(words) else r"(?=-[0-9a-f]{6}\b)")
        for count in range(len(words), 0, -1)
    )
    renamed = re.sub("|".join(starts), "forgotten", pattern.sub("forgotten", name[:-3])) if words[0] else name[:-3]
    if renamed != name[:-3]:
        suffix = f"-{os.urandom(3).hex()}" if space.vault.exists(f"{folder}/{renamed}.md") else ""
        target = f"{folder}/{renamed}{suffix}.md"
        change.rename_quietly(path, target)
        erasing.replace_path(space.journal, path, target)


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
    simplified = inert.plain(text, len(text) + 9)
    forms = dict.fromkeys([text, simplified] if " " in simplified else [text])
    return re.compile("|".join(map(loosely, forms)), re.IGNORECASE)


def _is_rewritten(path: str) -> bool:
    return path.startswith(("1_drafts/", tiers.WORK + "/"))
