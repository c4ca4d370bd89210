"""Merging two machines' changes to one page. Unlike git, it lets changes to neighbouring lines stand together."""

import difflib
import re

from akw.base import files
from akw.base.errors import Invalid
from akw.markdown import frontmatter
from akw.markdown.page import Page, parse_page
from akw.review import proposal_page
from akw.vault import tiers

_LATEST_WINS = ("updated_at", "updated", "date", "approved_at", "rejected_at", "distilled")

Change = tuple[int, int, tuple[str, ...]]


class Clash(Exception):
    """Both changed the same thing."""


def merge(path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Raises `Clash`."""
    decoded = [files.decode(data) for data in (base, ours, theirs)]
    if not all(each.is_valid for each in decoded):
        raise Clash  # A merge would lose the bytes that are not UTF-8.
    try:
        was, mine, yours = (parse_page(path, each.text) for each in decoded)
        if (
            path.startswith(tiers.WORK)
            and was.get("status") != mine.get("status") == yours.get("status") == "in_progress"
        ):
            raise Clash  # Claimed on both, even if by workers of one name.
        text = _head(was, mine, yours) + _lines(was.body, mine.body, yours.body)
    except Invalid:
        raise Clash from None
    return decoded[1].encode(text.replace("\n", decoded[1].newline))


def _head(was: Page, mine: Page, yours: Page) -> str:
    heads = [page.text[: page.body_start] for page in (was, mine, yours)]
    if was.properties in (mine.properties, yours.properties) or mine.fault or yours.fault:
        return _lines(*heads)
    changes: dict[str, object] = {}
    for key in dict.fromkeys([*mine.properties, *yours.properties]):
        old, ours, theirs = (page.properties.get(key) for page in (was, mine, yours))
        if theirs not in (old, ours):
            changes[key] = _typed(theirs if ours == old else _both(key, old, ours, theirs))
    if isinstance(sessions := changes.get("sessions"), list):
        added = len(sessions) - len(mine.get_list("sessions"))
        changes["seen"] = proposal_page.seen_of(mine) + added
    return frontmatter.set_properties(heads[1], changes)


def _both(key: str, old: object, ours: object, theirs: object) -> object:
    if isinstance(ours, list) and isinstance(theirs, list):
        before = old if isinstance(old, list) else []
        return [x for x in theirs if x in ours or x not in before] + [
            x for x in ours if x not in theirs and x not in before
        ]
    if key in (*_LATEST_WINS, "seen") and ours and theirs:
        return max(str(ours), str(theirs))
    if key == "evidence":
        return max(str(ours), str(theirs), key=lambda said: proposal_page.STRENGTH.get(said, 0))
    raise Clash


def _typed(value: object) -> object:
    """Properties are read as text, and a number or a checkbox should be written back as one."""
    if isinstance(value, str) and re.fullmatch(r"0|-?[1-9]\d{0,5}|true|false", value):
        return value == "true" if value.isalpha() else int(value)
    return value


def _lines(base: str, ours: str, theirs: str) -> str:
    """What both added at one place is kept, theirs first."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if base == ours else ours
    old, mine, yours = (
        (text + ("\n" if text[-1:] not in "\n" else "")).splitlines(keepends=True) for text in (base, ours, theirs)
    )
    merged, at = list[str](), 0
    changes = sorted(dict.fromkeys([*_changes(old, yours), *_changes(old, mine)]), key=lambda change: change[:2])
    for number, (start, end, new) in enumerate(changes):
        if start < at:
            raise Clash
        if number and changes[number - 1][:2] == (start, start) == (start, end):
            new = _after(changes[number - 1][2], new)
        merged += [*old[at:start], *new]
        at = end
    return "".join(merged + old[at:])


def _after(earlier: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Lines to add where others were just added, without the start that they share, such as one heading."""
    pairs = enumerate(zip(earlier, new, strict=False))
    shared = next((at for at, (ours, theirs) in pairs if ours != theirs), min(len(earlier), len(new)))
    needs_gap = 0 < shared < len(new) and new[shared - 1] == "\n"
    return ("\n", *new[shared:]) if needs_gap else new[shared:]


def _changes(old: list[str], new: list[str]) -> list[Change]:
    steps = difflib.SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes()
    return [(i, j, tuple(new[k:m])) for kind, i, j, k, m in steps if kind != "equal"]
