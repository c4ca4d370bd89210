"""The pages of a plan's ledger: a header, one for each item, and one for each commit, which is never changed."""

import hashlib
import json
import os
import uuid
from binascii import crc32
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.markdown import escape, frontmatter, syntax
from akw.vault import filenames
from akw.work import fields, plan_page
from akw.work.fields import Broken, Faults, Fields
from akw.work.plan_page import Plan

TYPES = {
    "decision": "Decisions",
    "rejected_option": "Rejected Options",
    "artifact": "Artifacts",
    "blocker": "Blockers",
    "assumption": "Assumptions",
    "open_question": "Open Questions",
    "resolved_question": "Resolved Questions",
    "next_step": "Next Steps",
    "context_fact": "Context Facts",
}
"""Each type of item, and its heading in a handoff."""

PROVISIONAL = "provisional"
LOCKED = "locked"
DEPRECATED = "deprecated"
STATUSES = (PROVISIONAL, LOCKED, DEPRECATED)
DOMAINS = ("coding", "research", "ops", "writing", "other")
AUTHORS = ("agent", "human", "system")
TASK_STATUS = {
    plan_page.PAUSED: "paused",
    plan_page.COMPLETED: "complete",
    plan_page.CANCELLED: "abandoned",
    plan_page.ARCHIVED: "abandoned",
}
"""Stateframe's word for a plan's status. Any other is `active`."""

_RATIONALE_HEADING = "## Rationale"
_TITLE_CHARS = 80
_SLUG_CHARS = 40


@dataclass
class Header:
    """What a ledger is about. Stateframe calls this its `task`."""

    id: str
    title: str
    objective: str
    domain: str
    status: str
    created_at: str
    updated_at: str
    tags: list[str]


@dataclass
class Commit:
    """One change to a ledger: who made it, when and why."""

    id: str
    task_id: str
    parent_commit_id: str | None
    author_type: str
    author_id: str
    session_tool: str
    timestamp: str
    summary: str
    requested_next_action: str | None = None
    raw_context_ref: str | None = None
    # Stateframe's format ends here.
    position: int = 0
    session_id: str | None = None
    turn: int | None = None
    locked: list[str] = field(default_factory=list)
    unlocked: list[str] = field(default_factory=list)
    imported: bool = False
    decided_by: str | None = None
    """The person and the machine, where it locks or unlocks. `author_id` is only a role."""

    def new_page(self, plan: Plan) -> tuple[str, str]:
        """The path and text of the commit's page."""
        path = f"{plan.folder}/ledger/log/{self.position:04}-{_id_in_name(self.id)}.md"
        properties = {key: value or None for key, value in vars(self).items() if key != "task_id"}
        return path, f"{frontmatter.render(properties)}{escape.line(clean(self.summary))}\n"


@dataclass
class Item:
    """One thing that is or was true of a plan, such as a decision or a blocker."""

    id: str
    task_id: str
    introduced_in_commit: str
    superseded_in_commit: str | None
    type: str
    content: str
    rationale: str | None
    confidence: float
    provenance: str
    status: str
    correction_of: str | None
    created_at: str
    # Stateframe's format ends here.
    position: int = 0
    path: str = ""
    edited_since_lock: bool = False
    locked_by: str | None = None

    @property
    def short_id(self) -> str:
        return self.id[: fields.SHORT_ID_CHARS]

    @property
    def is_active(self) -> bool:
        return self.superseded_in_commit is None

    @property
    def content_hash(self) -> str:
        """The hash that a lock stores, so that an edit to the item undoes the lock."""
        return hashlib.sha256(json.dumps([self.type, self.content, self.rationale]).encode()).hexdigest()[:16]

    @property
    def gist(self) -> tuple[str, ...]:
        return gist(self.type, self.content)

    def row(self) -> dict[str, object]:
        """The item for JSON output."""
        return vars(self) | {"short_id": self.short_id}

    def new_page(self, plan: Plan) -> tuple[str, str]:
        """The path and text of a new page for the item."""
        slug = filenames.slug(self.content, _SLUG_CHARS) or self.type
        return f"{plan.folder}/ledger/{slug}-{_id_in_name(self.id)}.md", self.page_text()

    def page_text(self) -> str:
        """The item's page. It shows the text made inert; where that changes it, a property keeps it as written."""
        content = _inert(self.content)
        rationale = _inert(self.rationale or "")
        # Stateframe lets a superseded item have any status, which an export must give back.
        has_odd_status = self.superseded_in_commit and self.status != DEPRECATED
        properties = {
            "title": escape.plain(clean(self.content), _TITLE_CHARS) or self.type,
            "id": self.id,
            "type": self.type,
            "confidence": self.confidence,
            "provenance": self.provenance,
            "created_at": self.created_at,
            "position": self.position,
            "introduced_in_commit": self.introduced_in_commit,
            "correction_of": self.correction_of,
            "superseded_in_commit": self.superseded_in_commit,
            "locked": self.content_hash if self.status == LOCKED else None,
            "imported_status": self.status if has_odd_status else None,
            "content_as_written": _original(self.content, content),
            "rationale_as_written": _original(self.rationale or "", rationale),
        }
        body = f"{content}\n\n{_RATIONALE_HEADING}\n\n{rationale}" if self.rationale else content
        return f"{frontmatter.render(properties)}{body}\n"


@dataclass
class Ledger:
    """A plan's whole ledger. Its commits and items are oldest first."""

    plan: Plan
    header: Header
    commits: list[Commit]
    items: list[Item]

    def find(self, wanted: str) -> Item:
        """The item that has this id or the start of it."""
        return fields.find_by_id(self.items, wanted, lambda item: [item.id], "item")

    def active(self, status: str) -> list[Item]:
        """The items of this status that have not been superseded."""
        return [item for item in self.items if item.is_active and item.status == status]

    def listed(self, kind: str | None = None, status: str | None = None, *, everything: bool = False) -> list[Item]:
        """The items of a type and a status. With no status, those are the active ones, or else `everything`."""
        of_kind = [item for item in self.items if not kind or item.type == kind]
        if status:
            return [item for item in of_kind if item.status == status]
        return [item for item in of_kind if everything or item.is_active]

    def next_step(self) -> Item | None:
        """The latest active next step. Of two that were made at the same time, it is the later in the ledger."""
        steps = [item for item in reversed(self.items) if item.is_active and item.type == "next_step"]
        return max(steps, key=lambda item: fields.milliseconds(item.created_at), default=None)


def gist(kind: str, content: str) -> tuple[str, ...]:
    """A key that is equal for items that say the same, whatever their case, spacing and last full stop."""
    return kind, *content.casefold().rstrip(". ").split()


def derived_id(*parts: str) -> str:
    """A UUID made from these parts, so that every machine makes the same one."""
    digest = hashlib.sha256(" ".join(parts).encode()).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))


def header_path(plan: Plan) -> str:
    return f"{plan.folder}/ledger.md"


def header_page(plan: Plan, header: Header) -> str:
    """The text of the header's page."""
    properties = vars(header) | {"plan_status": plan.stated_status}
    return f"{frontmatter.render(properties)}The items are in `ledger/`, and their history in `ledger/log/`.\n"


def load(plan: Plan, faults: Faults = None) -> Ledger:
    """Read a plan's ledger. A bad field is a fault, and so is one that names no commit or item."""
    try:
        header = header_of(plan)
    except Invalid as error:
        fields.report([error], faults)
        header = _stand_in_header(plan)
    commits = commits_of(plan, header.id, faults)
    items = items_of(plan, header.id, faults)
    fields.report(_bad_references(commits, items), faults)
    made_here = [commit.timestamp for commit in commits if not commit.imported]
    header.updated_at = max([header.updated_at, *made_here], key=fields.milliseconds)
    return Ledger(plan, header, commits, items)


def header_of(plan: Plan) -> Header:
    """The header of a plan's ledger. If it has no page, the plan's own title and description stand in."""
    if not os.path.exists(os.path.join(plan.root, header_path(plan))):
        return _stand_in_header(plan)
    stated = Fields(plan.root, header_path(plan))
    return Header(
        id=stated.text("id", required=True),
        title=stated.text("title", required=True),
        objective=stated.text("objective", required=True),
        domain=stated.choice("domain", DOMAINS),
        status=_header_status(stated, plan) or TASK_STATUS.get(plan.stated_status, "active"),
        created_at=stated.time("created_at"),
        updated_at=stated.time("updated_at"),
        tags=stated.texts("tags"),
    )


def items_of(plan: Plan, task_id: str = "", faults: Faults = None) -> list[Item]:
    """A ledger's items in order, without reading its commits."""
    items = plan.parts("ledger", lambda stated: _read_item(stated, task_id), "introduced_in_commit", faults)
    return sorted(items, key=lambda item: (item.position, item.created_at, item.id))


def commits_of(plan: Plan, task_id: str = "", faults: Faults = None) -> list[Commit]:
    """A ledger's commits in order."""
    commits = plan.parts("ledger/log", lambda stated: _read_commit(stated, task_id), "author_type", faults)
    return sorted(commits, key=lambda commit: (commit.position, commit.timestamp, commit.id))


def _stand_in_header(plan: Plan) -> Header:
    return Header(
        id=derived_id(plan.id),
        title=plan.title,
        objective=plan.description or plan.title,
        domain="coding",
        status=TASK_STATUS.get(plan.stated_status, "active"),
        created_at=plan.created_at,
        updated_at=plan.created_at,
        tags=[],
    )


def _header_status(stated: Fields, plan: Plan) -> str | None:
    """The status on a header's page. It holds only while the plan's status is the one that it was written under."""
    if stated.text("plan_status") != plan.stated_status:
        return None
    return stated.choice("status", ("active", *TASK_STATUS.values()))


def _bad_references(commits: list[Commit], items: list[Item]) -> Iterator[Broken]:
    commit_ids = {commit.id for commit in commits}
    by_id: dict[str, Item] = {}
    for item in items:
        if item.id in by_id:
            yield Broken(item.path, "id", f"is also that of {by_id[item.id].path}")
        by_id[item.id] = item
        for key in ("introduced_in_commit", "superseded_in_commit"):
            commit_id = getattr(item, key)
            if commit_id and commit_id not in commit_ids:
                yield Broken(item.path, key, f"names {commit_id}, which is no commit")
    for item in items:
        if item.correction_of and item.correction_of not in by_id:
            yield Broken(item.path, "correction_of", f"names {item.correction_of}, which is no item")


def _read_commit(stated: Fields, task_id: str) -> Commit:
    return Commit(
        id=stated.text("id", required=True),
        task_id=task_id,
        parent_commit_id=stated.text("parent_commit_id") or None,
        author_type=stated.choice("author_type", AUTHORS),
        author_id=stated.text("author_id", required=True),
        session_tool=stated.text("session_tool", required=True),
        timestamp=stated.time("timestamp"),
        summary=stated.text("summary", required=True),
        requested_next_action=stated.text("requested_next_action") or None,
        raw_context_ref=stated.text("raw_context_ref") or None,
        position=stated.whole_number("position"),
        session_id=stated.text("session_id") or None,
        turn=stated.whole_number("turn") or None,
        locked=stated.texts("locked"),
        unlocked=stated.texts("unlocked"),
        imported=stated.page.is_true("imported"),
        decided_by=stated.text("decided_by") or None,
    )


def _read_item(stated: Fields, task_id: str) -> Item:
    lines = stated.page.body.split("\n")
    heading = _rationale_heading_index(lines)
    content = _as_written(stated, "content_as_written", lines[:heading])
    rationale = _as_written(stated, "rationale_as_written", lines[heading + 1 :])
    if not content:
        raise Broken(stated.path, "content", "is empty; it is the text below the properties")
    item = Item(
        id=stated.text("id", required=True),
        task_id=task_id,
        introduced_in_commit=stated.text("introduced_in_commit", required=True),
        superseded_in_commit=stated.text("superseded_in_commit") or None,
        type=stated.choice("type", TYPES),
        content=content,
        rationale=rationale or None,
        confidence=stated.fraction("confidence"),
        provenance=stated.text("provenance", required=True),
        status=PROVISIONAL,
        correction_of=stated.text("correction_of") or None,
        created_at=stated.time("created_at"),
        position=stated.whole_number("position"),
        path=stated.path,
    )
    if not item.is_active:
        item.status = stated.choice("imported_status", STATUSES) if stated.text("imported_status") else DEPRECATED
    elif stated.text("locked") == item.content_hash:
        item.status = LOCKED
        item.locked_by = stated.text("locked_by") or None
    else:
        item.edited_since_lock = bool(stated.text("locked"))
    return item


def _rationale_heading_index(lines: list[str]) -> int:
    """Which line is the rationale's heading, or the number of lines if none is."""
    for index, (line, is_code) in enumerate(syntax.lines_with_code(lines)):
        if line == _RATIONALE_HEADING and not is_code:
            return index
    return len(lines)


def _id_in_name(full_id: str) -> str:
    """The part of an id that goes in a page's name: its start and its end."""
    return full_id[: fields.SHORT_ID_CHARS] + full_id[-4:]


def _inert(text: str) -> str:
    return escape.block(clean(text)).strip()


def _original(written: str, shown: str) -> str | None:
    """The property that keeps text as it was written, after a checksum of what the page shows in its place."""
    return f"{_checksum(shown)} {written}" if shown != written else None


def _as_written(stated: Fields, key: str, lines: list[str]) -> str:
    """The text that `_original` kept under this key. Once someone has edited these lines, they win."""
    shown = "\n".join(lines).strip()
    checksum, _, written = stated.text(key).partition(" ")
    return written if checksum == _checksum(shown) else shown


def _checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"
