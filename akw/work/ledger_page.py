"""A plan's ledger: one page for each item, and one for each commit, which is never changed."""

import hashlib
import json
import os
import uuid
from binascii import crc32
from dataclasses import dataclass, field

from akw.base.text import clean
from akw.markdown import escape, frontmatter, syntax
from akw.vault import filenames
from akw.work import fields, plan_page
from akw.work.fields import Broken, Fields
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
PROVISIONAL, LOCKED, DEPRECATED = STATUSES = ("provisional", "locked", "deprecated")
DOMAINS = ("coding", "research", "ops", "writing", "other")
AUTHORS = ("agent", "human", "system")
TASK_STATUS = {
    plan_page.PAUSED: "paused",
    plan_page.COMPLETED: "complete",
    plan_page.CANCELLED: "abandoned",
    plan_page.ARCHIVED: "abandoned",
}
"""Stateframe's word for a plan's status. Any other is `active`."""

_RATIONALE = "## Rationale"


@dataclass
class Header:
    """Stateframe's `task`."""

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

    def page(self, plan: Plan) -> tuple[str, str]:
        properties = {key: value or None for key, value in vars(self).items() if key != "task_id"}
        name = f"{self.position:04}-{self.id[: fields.SHORT]}{self.id[-4:]}"
        return (
            f"{plan.folder}/ledger/log/{name}.md",
            f"{frontmatter.render(properties)}{escape.line(clean(self.summary))}\n",
        )


@dataclass
class Item:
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

    @property
    def short_id(self) -> str:
        return self.id[: fields.SHORT]

    @property
    def is_active(self) -> bool:
        return self.superseded_in_commit is None

    @property
    def content_hash(self) -> str:
        return hashlib.sha256(json.dumps([self.type, self.content, self.rationale]).encode()).hexdigest()[:16]

    @property
    def gist(self) -> tuple[str, ...]:
        return gist(self.type, self.content)

    def row(self) -> dict[str, object]:
        return vars(self) | {"short_id": self.short_id}

    def page(self, plan: Plan) -> tuple[str, str]:
        """The page shows the text made inert. Where that changes it, a property keeps it as it was written."""
        named = ("id", "type", "confidence", "provenance", "created_at", "position", "introduced_in_commit")
        properties: dict[str, object] = {"title": escape.plain(clean(self.content), 80) or self.type}
        properties |= {key: getattr(self, key) for key in (*named, "correction_of", "superseded_in_commit")}
        properties["locked"] = self.content_hash if self.status == LOCKED else None
        properties["imported_status"] = self.status if self.superseded_in_commit and self.status != DEPRECATED else None
        shown = {key: escape.block(clean(getattr(self, key) or "")).strip() for key in ("content", "rationale")}
        for key, text in shown.items():
            if text != (getattr(self, key) or ""):
                properties[f"{key}_as_written"] = f"{_checksum(text)} {getattr(self, key)}"
        body = shown["content"] + (f"\n\n{_RATIONALE}\n\n{shown['rationale']}" if self.rationale else "")
        name = f"{filenames.slug(self.content, 40) or self.type}-{self.short_id}{self.id[-4:]}"
        return f"{plan.folder}/ledger/{name}.md", f"{frontmatter.render(properties)}{body}\n"


@dataclass
class Ledger:
    plan: Plan
    header: Header
    commits: list[Commit]
    items: list[Item]

    def find(self, wanted: str) -> Item:
        return fields.pick(self.items, wanted, lambda item: [item.id], "item")

    def active(self, status: str) -> list[Item]:
        return [item for item in self.items if item.is_active and item.status == status]

    def listed(self, kind: str | None = None, status: str | None = None, *, everything: bool = False) -> list[Item]:
        """With no status, the active ones or `everything`."""
        of_kind = [item for item in self.items if not kind or item.type == kind]
        return [item for item in of_kind if (item.status == status if status else everything or item.is_active)]

    def next_step(self) -> Item | None:
        steps = [item for item in reversed(self.items) if item.is_active and item.type == "next_step"]
        return max(steps, key=lambda item: fields.milliseconds(item.created_at), default=None)


def gist(kind: str, content: str) -> tuple[str, ...]:
    """The same for items that say the same, whatever their case, spacing and last full stop."""
    return kind, *content.casefold().rstrip(". ").split()


def header_path(plan: Plan) -> str:
    return f"{plan.folder}/ledger.md"


def header_page(plan: Plan, header: Header) -> str:
    properties = vars(header) | {"plan_status": plan.stated_status}
    return f"{frontmatter.render(properties)}The items are in `ledger/`, and their history in `ledger/log/`.\n"


def load(plan: Plan) -> Ledger:
    header = header_of(plan)
    commits = [
        _commit(Fields(plan.root, path), header) for path in plan_page.pages_in(plan.root, f"{plan.folder}/ledger/log")
    ]
    commits.sort(key=lambda commit: (commit.position, commit.timestamp, commit.id))
    items = items_of(plan, header.id)
    known, by_id = {None, *(commit.id for commit in commits)}, dict[str, Item]()
    for item in items:
        if by_id.setdefault(item.id, item) is not item:
            raise Broken(item.path, "id", f"is also that of {by_id[item.id].path}")
        for key in ("introduced_in_commit", "superseded_in_commit"):
            if getattr(item, key) not in known:
                raise Broken(item.path, key, f"names {getattr(item, key)}, which is no commit")
    if dangling := next((item for item in items if item.correction_of and item.correction_of not in by_id), None):
        raise Broken(dangling.path, "correction_of", f"names {dangling.correction_of}, which is no item")
    made_here = [commit.timestamp for commit in commits if not commit.imported]
    header.updated_at = max([header.updated_at, *made_here], key=fields.milliseconds)
    return Ledger(plan, header, commits, items)


def items_of(plan: Plan, task_id: str = "") -> list[Item]:
    items = [_item(Fields(plan.root, path), task_id) for path in plan_page.pages_in(plan.root, f"{plan.folder}/ledger")]
    return sorted(items, key=lambda item: (item.position, item.created_at, item.id))


def derived_id(*parts: str) -> str:
    """The same on every machine."""
    return str(uuid.UUID(bytes=hashlib.sha256(" ".join(parts).encode()).digest()[:16], version=4))


def header_of(plan: Plan) -> Header:
    status = TASK_STATUS.get(plan.stated_status, "active")
    if not os.path.exists(os.path.join(plan.root, header_path(plan))):
        objective = plan.description or plan.title
        return Header(
            derived_id(plan.id), plan.title, objective, "coding", status, plan.created_at, plan.created_at, []
        )
    held = Fields(plan.root, header_path(plan))
    return Header(
        id=held.text("id", required=True),
        title=held.text("title", required=True),
        objective=held.text("objective", required=True),
        domain=held.choice("domain", DOMAINS),
        status=held.choice("status", ("active", *TASK_STATUS.values()))
        if held.text("plan_status") == plan.stated_status
        else status,
        created_at=held.time("created_at"),
        updated_at=held.time("updated_at"),
        tags=held.texts("tags"),
    )


def _commit(held: Fields, header: Header) -> Commit:
    return Commit(
        held.text("id", required=True),
        header.id,
        held.text("parent_commit_id") or None,
        held.choice("author_type", AUTHORS),
        held.text("author_id", required=True),
        held.text("session_tool", required=True),
        held.time("timestamp"),
        held.text("summary", required=True),
        held.text("requested_next_action") or None,
        held.text("raw_context_ref") or None,
        held.whole("position"),
        held.text("session_id") or None,
        held.whole("turn") or None,
        held.texts("locked"),
        held.texts("unlocked"),
        held.page.is_true("imported"),
    )


def _item(held: Fields, task_id: str) -> Item:
    lines = held.page.body.split("\n")
    cut = next(
        (at for at, (line, is_code) in enumerate(syntax.lines_with_code(lines)) if line == _RATIONALE and not is_code),
        len(lines),
    )
    content, rationale = _as_written(held, "content", lines[:cut]), _as_written(held, "rationale", lines[cut + 1 :])
    if not content:
        raise Broken(held.path, "content", "is empty; it is the text below the properties")
    item = Item(
        held.text("id", required=True),
        task_id,
        held.text("introduced_in_commit", required=True),
        held.text("superseded_in_commit") or None,
        held.choice("type", TYPES),
        content,
        rationale or None,
        held.share("confidence"),
        held.text("provenance", required=True),
        PROVISIONAL,
        held.text("correction_of") or None,
        held.time("created_at"),
        held.whole("position"),
        held.path,
    )
    if not item.is_active:
        item.status = held.choice("imported_status", STATUSES) if held.text("imported_status") else DEPRECATED
    elif held.text("locked") == item.content_hash:
        item.status = LOCKED
    else:
        item.edited_since_lock = bool(held.text("locked"))
    return item


def _as_written(held: Fields, key: str, lines: list[str]) -> str:
    """What the page shows wins once someone has edited it."""
    shown = "\n".join(lines).strip()
    checksum, _, written = held.text(f"{key}_as_written").partition(" ")
    return written if checksum == _checksum(shown) else shown


def _checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"
