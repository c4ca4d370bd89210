"""Taking a text out of a page's values and prose, and leaving all that gives the page its structure."""

import re

from akw import hosts
from akw.base.errors import Invalid
from akw.blackboard import board
from akw.forget.prose import Cleaner
from akw.markdown import frontmatter
from akw.vault import episodes, quotations, session_page

# Properties that keep their value if it is one word. With more, it is a person's own use of the property's name.
_KEYWORDS = (
    r"status|\w+_status|kind|recovery_kind|type|author_type|domain|evidence|scope|agent|session_tool|tier|seen"
    r"|turn|turn_count|priority|position|pinned|unfinished|imported|scripted|found_as"
)
_IDS = r"id|(?!author)\w+_id|sessions|depends_on|claimed_in|correction_of|\w*commit|\w+_hash|\w+_spec|(?:un)?locked"
_TIMES = r"date|\w+_at|created|updated|started|ended|modified|expires|timestamp|confidence"
_PEOPLE = r"\w+_by|assignee|author|author_id|provenance"  # A person's name goes from these, and a role stays.
_ROLES = frozenset(("akw", "user", "agent", "curator", "human", "system", *(host.name for host in hosts.TABLE)))
_HASH_AND_TEXT = r"file_hashes|\w+_files|\w+_as_written"
_DATE = r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?"

_WHOLE_LINES = (
    *session_page.FIXED_LINES,
    quotations.HEADING,
    "## Task notes",
    "## Rationale",
    "The items are in `ledger/`, and their history in `ledger/log/`.",
    *(f"## {board.title_of(section)}" for section in board.SECTIONS),
)
_LINE_STARTS = (
    *session_page.FIXED_STARTS,
    *(f"> {label}" for label in episodes.LABELS),
    f"> [!quote] {quotations.BY_USER}, in ",
    f"> [!quote] {quotations.BY_AGENT}, in ",
    "# Map of ",
)
_LAYOUT = (
    rf"(?m)(^(?:{'|'.join(map(re.escape, _WHOLE_LINES))}"
    rf"|### Turn \d+(?: · [\d: -]+UTC)?|\^turn-\d+|# Session of {_DATE})(?=[ \t]*\r?$)"
    rf"|^(?:{'|'.join(map(re.escape, _LINE_STARTS))})"
    rf"|{session_page.COMMAND_END}|{session_page.TURN_LINK})"
)


def without(cleaner: Cleaner, path: str, text: str, newline: str) -> str:
    """A page's text with the mark in place of each match in its values and prose."""
    block = frontmatter.locate(text)
    body_start = block.body if block else 0
    pieces = re.split(_LAYOUT, text[body_start:])
    pieces[::2] = [cleaner.markdown(piece) if piece.strip() else piece for piece in pieces[::2]]
    head = _head(cleaner, path, text[:body_start], newline) if block else ""
    return head + "".join(pieces)


def _head(cleaner: Cleaner, path: str, head: str, newline: str) -> str:
    """A page's block of properties, with its `---` lines, without the text."""
    properties = _read(head)
    cleaned = {key: _value(cleaner, path, str(key).lower(), value) for key, value in properties.items()}
    changes = {key: value for key, value in cleaned.items() if value != properties[key]}
    if changes:
        try:
            head = frontmatter.set_properties(head, changes, newline)
        except Invalid:  # They are not written one to a line.
            head = frontmatter.render(cleaned).replace("\n", newline)
    return _without_in_comments(cleaner, head)


def _without_in_comments(cleaner: Cleaner, head: str) -> str:
    for comment in reversed(list(re.finditer(r"(?<!\S)#[^\r\n]*", head))):
        edited = head[: comment.start()] + "#" + cleaner.plain(comment[0][1:]) + head[comment.end() :]
        # A `#` may also stand inside a value.
        if edited != head and _read(edited) == _read(head):
            head = edited
    return head


def _read(head: str) -> frontmatter.Properties:
    """The properties in a block. One that is past the limits has none."""
    block = frontmatter.locate(head)
    try:
        return frontmatter.read(head[block.start : block.end])[0] if block else {}
    except Invalid:
        return {}


def _value(cleaner: Cleaner, path: str, key: str, value: object) -> object:
    if isinstance(value, list):
        return [_value(cleaner, path, key, item) for item in value]
    if isinstance(value, dict):
        return {name: _value(cleaner, path, "", item) for name, item in value.items()}
    if not isinstance(value, str) or _is_structure(path, key, value):
        return value
    if re.fullmatch(_DATE, value) and cleaner.matcher.spans(value) != [(0, len(value))]:
        return value
    if re.fullmatch(_HASH_AND_TEXT, key) and (parts := re.fullmatch(r"(?s)([0-9a-f-]+ )(.*)", value)):
        return parts[1] + cleaner.markdown(parts[2])
    return cleaner.markdown(value)


def _is_structure(path: str, key: str, value: str) -> bool:
    """Whether a value is one that akw reads as a keyword, an id, a time or the name of a folder."""
    if key in ("project", "project_name") or value in ("true", "false", "null"):
        return True
    if key == "name":
        return path.endswith(("/plan.md", "/SKILL.md"))
    if key == "tags":
        return value == "session"
    if re.fullmatch(_KEYWORDS, key):
        return re.fullmatch(r"[\w-]+", value.strip()) is not None
    if re.fullmatch(_IDS, key):
        return key == "depends_on" or " " not in value.strip()
    if re.fullmatch(_TIMES, key):
        return value[:1].isdecimal()
    return re.fullmatch(_PEOPLE, key) is not None and value in _ROLES
