"""Merging two machines' changes to one page. Unlike git, it lets changes to neighbouring lines stand together."""

import difflib
import re
from typing import NamedTuple

from akw.base import files
from akw.base.errors import Invalid
from akw.base.old_encodings import decode_old, decode_stored
from akw.markdown import frontmatter
from akw.markdown.page import Page, parse_page
from akw.review import proposal_page
from akw.vault import tiers

_LATEST_WINS = ("updated_at", "updated", "date", "approved_at", "rejected_at", "distilled")
_APPROVERS = ("approved_by", "locked_by")
_MANY_LINES = 2000  # Past this, the comparison skips very common lines to stay quick.


class Clash(Exception):
    """Both machines changed the same thing."""


class _Edit(NamedTuple):
    """New lines in place of the old text's lines from `start` up to `end`. For an insertion those two are equal."""

    start: int
    end: int
    lines: tuple[str, ...]


def merge(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """A page with both sides' changes to `base`, in our encoding and line ends. Raises `Clash` if they do not fit."""
    versions = [decode_stored(data) for data in (base, ours, theirs)]
    # One machine may have saved the page as UTF-8 in its upgrade, while the other edited it as it was.
    editable = [files.decode(data) for data in (ours, theirs) if not decode_old(data)]
    if not editable or not all(version.is_valid for version in versions):
        raise Clash  # A page that is not UTF-8 is never edited.
    try:
        was, mine, yours = (parse_page(path, version.text) for version in versions)
        if path.startswith(tiers.WORK) and _is_claimed(was, mine) and _is_claimed(was, yours):
            raise Clash  # Claimed on both, even if by workers of one name.
        text = _merge_frontmatter(was, mine, yours) + _merge_lines(was.body, mine.body, yours.body)
    except Invalid:
        raise Clash from None
    return editable[0].encode(text.replace("\n", editable[0].newline))


def differ_only_in_approver(ours: bytes, theirs: bytes) -> bool:
    """Whether two versions show that two people made the same decision."""
    line = rb"(?m)^(?:%s): .*\n" % "|".join(_APPROVERS).encode()
    return re.sub(line, b"", ours, count=1) == re.sub(line, b"", theirs, count=1)


def _is_claimed(was: Page, now: Page) -> bool:
    return was.get("status") != "in_progress" and now.get("status") == "in_progress"


def _merge_frontmatter(was: Page, mine: Page, yours: Page) -> str:
    """Merge the frontmatter: by property where both sides changed properties, and otherwise by line."""
    if was.properties in (mine.properties, yours.properties) or mine.fault or yours.fault:
        return _merge_lines(_head(was), _head(mine), _head(yours))
    changes: dict[str, object] = {}
    for key in dict.fromkeys([*mine.properties, *yours.properties]):
        old, ours, theirs = (page.properties.get(key) for page in (was, mine, yours))
        if key in _APPROVERS and old not in (ours, theirs):
            is_ours_later = mine.get("approved_at") > yours.get("approved_at")  # The name goes with the time.
            changes[key] = ours if is_ours_later else theirs
        elif theirs not in (old, ours):
            merged = theirs if ours == old else _merge_values(key, old, ours, theirs)
            changes[key] = _typed(merged)
    sessions = changes.get("sessions")
    if isinstance(sessions, list):
        added = len(sessions) - len(mine.get_list("sessions"))
        changes["seen"] = proposal_page.seen_of(mine) + added
    return frontmatter.set_properties(_head(mine), changes)


def _head(page: Page) -> str:
    return page.text[: page.body_start]


def _merge_values(key: str, old: object, ours: object, theirs: object) -> object:
    """The value of a property that both sides changed. Raises `Clash` unless a rule settles it."""
    if isinstance(ours, list) and isinstance(theirs, list):
        before = old if isinstance(old, list) else []
        not_removed_by_us = [item for item in theirs if item in ours or item not in before]
        added_by_us = [item for item in ours if item not in theirs and item not in before]
        return not_removed_by_us + added_by_us
    if key == "seen" and ours and theirs:
        return max(str(ours), str(theirs), key=lambda number: (len(number), number))
    if key in _LATEST_WINS and ours and theirs:
        return max(str(ours), str(theirs))
    if key == "evidence":
        return max(str(ours), str(theirs), key=lambda speaker: proposal_page.STRENGTH.get(speaker, 0))
    raise Clash


def _typed(value: object) -> object:
    """A value to write back. Properties are read as text, and a number or a checkbox should stay one."""
    if value in ("true", "false"):
        return value == "true"
    if isinstance(value, str) and re.fullmatch(r"0|-?[1-9]\d{0,5}", value):
        return int(value)
    return value


def _merge_lines(base: str, ours: str, theirs: str) -> str:
    """Merge text by line. What both added at one place is kept, theirs first. Raises `Clash` if their edits overlap."""
    if base == ours:
        return theirs
    if theirs in (base, ours):
        return ours
    old = _whole_lines(base)
    both = _edits(old, _whole_lines(theirs)) + _edits(old, _whole_lines(ours))
    edits = sorted(dict.fromkeys(both), key=lambda edit: (edit.start, edit.end))

    merged: list[str] = []
    position = 0
    previous = None
    for edit in edits:
        if edit.start < position:
            raise Clash
        merged += old[position : edit.start]
        if previous and _insert_at_one_place(previous, edit):
            merged += _without_shared_start(previous.lines, edit.lines)
        else:
            merged += edit.lines
        position = edit.end
        previous = edit
    return "".join(merged + old[position:])


def _whole_lines(text: str) -> list[str]:
    """The lines of a text, each with its line end, even the last."""
    if text and not text.endswith("\n"):
        text += "\n"
    return text.splitlines(keepends=True)


def _edits(old: list[str], new: list[str]) -> list[_Edit]:
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=len(old) > _MANY_LINES)
    return [
        _Edit(start, end, tuple(new[new_start:new_end]))
        for kind, start, end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def _insert_at_one_place(first: _Edit, second: _Edit) -> bool:
    return first.start == first.end == second.start == second.end


def _without_shared_start(earlier: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """The lines to add where `earlier` was just added, without the start that the two share, such as one heading."""
    shared = 0
    while shared < min(len(earlier), len(new)) and earlier[shared] == new[shared]:
        shared += 1
    needs_gap = 0 < shared < len(new) and new[shared - 1] == "\n"
    return ("\n", *new[shared:]) if needs_gap else new[shared:]
