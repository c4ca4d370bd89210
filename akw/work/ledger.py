"""Changing a ledger. Each change appends one commit, and writes it before the items that name it."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from akw.base.errors import Conflict, Invalid, Refused
from akw.base.text import count, shorten
from akw.journal import append
from akw.vault.store import Change
from akw.work import fields, ledger_page, plan_page, plans
from akw.work.ledger_page import Commit, Item, Ledger
from akw.work.plan_page import Plan
from akw.workspace import Workspace

DEFAULT_CONFIDENCE = 0.8

_MAX_SUMMARY_CHARS = 2000
_BY_HAND = "cli"


@dataclass(frozen=True)
class Statement:
    """What a new item says."""

    type: str
    content: str
    rationale: str | None = None
    confidence: float = DEFAULT_CONFIDENCE
    provenance: str | None = None

    @property
    def gist(self) -> tuple[str, ...]:
        return ledger_page.gist(self.type, self.content)


class Writer:
    """Writes a ledger's pages, and keeps the `Ledger` in step with them."""

    def __init__(self, space: Workspace, change: Change, ledger: Ledger) -> None:
        self.ledger = ledger
        self._space = space
        self._change = change

    def start(self) -> None:
        """Write the first commit, if there is none.

        It is the same on every machine, so two that start one ledger do not give it two roots.
        """
        if self.ledger.commits:
            return
        header = self.ledger.header
        root = Commit(
            id=ledger_page.derived_id(header.id, "root"),
            task_id=header.id,
            parent_commit_id=None,
            author_type="system",
            author_id="akw",
            session_tool="akw",
            timestamp=header.created_at,
            summary="Started the ledger",
        )
        self._append(root)

    def commit(
        self,
        summary: str,
        *,
        tool: str = "",
        next_action: str | None = None,
        locked: Sequence[str] = (),
        unlocked: Sequence[str] = (),
    ) -> Commit:
        """Append a commit in the name of the caller, its session and its turn."""
        self.start()
        actor = self._space.actor
        parent = self.ledger.commits[-1]
        turn = append.latest_turn(self._space.reader, actor.group_id) if actor.group_id else None
        own_tool = actor.name if actor.is_agent else _BY_HAND
        commit = Commit(
            id=str(uuid.uuid4()),
            task_id=self.ledger.header.id,
            parent_commit_id=parent.id,
            author_type="agent" if actor.is_agent else "human",
            author_id=actor.name,
            session_tool=tool or own_tool,
            timestamp=fields.now(),
            summary=shorten(summary, _MAX_SUMMARY_CHARS),
            requested_next_action=next_action,
            raw_context_ref=_place_in_session(actor.group_id, turn),
            position=parent.position + 1,
            session_id=actor.group_id,
            turn=turn,
            locked=list(locked),
            unlocked=list(unlocked),
            decided_by=self._space.approver if locked or unlocked else None,
        )
        self._append(commit)
        return commit

    def add(self, commit: Commit, said: Statement, correction_of: str | None = None) -> Item:
        """Add a provisional item that this commit introduces."""
        item = Item(
            id=str(uuid.uuid4()),
            task_id=self.ledger.header.id,
            introduced_in_commit=commit.id,
            superseded_in_commit=None,
            type=said.type,
            content=said.content,
            rationale=said.rationale,
            confidence=said.confidence,
            provenance=said.provenance or commit.raw_context_ref or "manual CLI entry",
            status=ledger_page.PROVISIONAL,
            correction_of=correction_of,
            created_at=commit.timestamp,
            position=max((each.position for each in self.ledger.items), default=-1) + 1,
        )
        item.path = self._change.create(*item.new_page(self.ledger.plan))
        self.ledger.items.append(item)
        return item

    def set_status(self, item: Item, status: str, commit: Commit) -> None:
        """Lock, unlock or retire an item, as part of this commit."""
        if status == ledger_page.DEPRECATED:
            item.superseded_in_commit = commit.id
            self._change.set_properties(item.path, {"superseded_in_commit": commit.id})
        else:
            locked = item.content_hash if status == ledger_page.LOCKED else None
            item.locked_by = self._space.approver if locked else None
            self._change.set_properties(item.path, {"locked": locked, "locked_by": item.locked_by})
        item.status = status
        item.edited_since_lock = False

    def _append(self, commit: Commit) -> None:
        self._change.create(*commit.new_page(self.ledger.plan))
        self.ledger.commits.append(commit)


@contextmanager
def open_writer(space: Workspace, plan_name: str | None, summary: str) -> Iterator[Writer]:
    """Take the vault's lock and read a plan's ledger, to change it. `summary` is for the vault's history."""
    with space.vault.change(summary, by_rule=True) as change:
        yield Writer(space, change, ledger_page.load(plan_page.find(space, plan_name)))


def init(space: Workspace, plan_name: str | None, title: str, objective: str, domain: str) -> Ledger:
    """Give a plan's ledger its objective, making the plan if need be."""
    with space.vault.change("Started a ledger", by_rule=True) as change:
        title = fields.from_caller(space, title, "title", one_line=True)
        plan = _find_or_create_plan(space, plan_name, title, objective)
        ledger = ledger_page.load(plan)
        path = ledger_page.header_path(plan)
        if space.vault.exists(path):
            raise Conflict(f"The plan {plan.name} has a ledger already.", hint=f"Edit {path}.")
        objective = fields.from_caller(space, objective, "objective").strip()
        if not (title and objective):
            plan_page.require_utf8(space, [plan.path])  # What is not given is copied from the plan's page.
        header = ledger.header
        header.title = title or header.title
        header.objective = objective or header.objective
        header.domain = domain
        change.create(path, ledger_page.header_page(plan, header))
        Writer(space, change, ledger).start()
        return ledger


def add(space: Workspace, plan_name: str | None, said: Statement) -> Item:
    """Add a provisional item. If an active item says the same, that one is returned and nothing is added."""
    said = vetted_statement(space, said)
    with open_writer(space, plan_name, "Added to a ledger") as writer:
        for item in writer.ledger.items:
            if item.is_active and item.gist == said.gist:
                space.remarks.append(f"The ledger says that already, as {item.short_id}.")
                return item
        commit = writer.commit(_summary_of_adding(said.type, said.content))
        return writer.add(commit, said)


def lock(space: Workspace, plan_name: str | None, wanted: str) -> list[Item]:
    """Vouch for an item as it reads now. `wanted` is its id, or `all` for every provisional item."""
    space.actor.require_curator("lock a ledger item")
    with open_writer(space, plan_name, "Locked in a ledger") as writer:
        ledger = writer.ledger
        chosen = ledger.active(ledger_page.PROVISIONAL) if wanted == "all" else [_find_active(ledger, wanted)]
        if not chosen:
            raise Refused("No item is provisional.", hint="There is nothing to lock.")
        to_lock = [item for item in chosen if item.status != ledger_page.LOCKED]
        if to_lock:
            plan_page.require_utf8(space, [item.path for item in to_lock])
            commit = writer.commit(f"Locked {count(len(to_lock), 'item')}", locked=[item.id for item in to_lock])
            for item in to_lock:
                writer.set_status(item, ledger_page.LOCKED, commit)
        return chosen


def unlock(space: Workspace, plan_name: str | None, wanted: str) -> Item:
    """Make a locked item provisional again."""
    space.actor.require_curator("unlock a ledger item")
    with open_writer(space, plan_name, "Unlocked in a ledger") as writer:
        item = _find_active(writer.ledger, wanted)
        if item.status != ledger_page.LOCKED:
            raise Refused(f"Item {item.short_id} is not locked.", hint="`akw ledger list` shows each one's status.")
        plan_page.require_utf8(space, [item.path])
        commit = writer.commit(f"Unlocked {item.short_id}", unlocked=[item.id])
        writer.set_status(item, ledger_page.PROVISIONAL, commit)
        return item


def supersede(space: Workspace, plan_name: str | None, wanted: str, said: Statement | None, *, note: str = "") -> Item:
    """Retire an item, and put `said` in its place if that is given. A statement with no type takes the old item's.

    Returns the new item, or else the retired one.
    """
    with open_writer(space, plan_name, "Superseded in a ledger") as writer:
        old = _find_active(writer.ledger, wanted)
        if old.status == ledger_page.LOCKED:
            space.actor.require_curator("retire a locked item")
        plan_page.require_utf8(space, [old.path])
        if said:
            said = vetted_statement(space, replace(said, type=said.type or old.type))
        note = fields.from_caller(space, note, "note", one_line=True)
        if said:
            commit = writer.commit(f"Superseded {old.short_id}: {shorten(note or said.content, 200)}")
            result = writer.add(commit, said, correction_of=old.id)
        else:
            commit = writer.commit(f"Retired {old.short_id}: {shorten(note or old.content, 200)}")
            result = old
        writer.set_status(old, ledger_page.DEPRECATED, commit)
        return result


def resolve(space: Workspace, plan_name: str | None, wanted: str, answer: str, rationale: str | None = None) -> Item:
    """Close an item. A question is replaced by its answer; a blocker, a step or an assumption is just retired."""
    item = _find_active(ledger_page.load(plan_page.find(space, plan_name)), wanted)
    if item.type != "open_question":
        return supersede(space, plan_name, item.id, None, note=answer)
    if not answer.strip():
        raise Invalid(f"Item {item.short_id} is a question, so it needs an answer.", hint="Give it after the id.")
    said = Statement("resolved_question", answer, rationale or f"It answers: {item.content}")
    return supersede(space, plan_name, item.id, said)


def awaiting_review(plan: Plan) -> list[Item]:
    """A plan's provisional items, apart from those that the curator wrote and that were never locked."""
    items = [item for item in ledger_page.items_of(plan) if item.is_active and item.status == ledger_page.PROVISIONAL]
    if not items:
        return []
    commits = {commit.id: commit for commit in ledger_page.commits_of(plan)}
    once_locked = {item_id for commit in commits.values() for item_id in commit.locked}
    return [
        item
        for item in items
        if item.id in once_locked or not _is_typed_by_a_person(item, commits.get(item.introduced_in_commit))
    ]


def vetted_statement(space: Workspace, said: Statement) -> Statement:
    """Check a caller's statement, and make its text fit to store."""
    if said.type not in ledger_page.TYPES:
        raise Invalid(f"There is no item type {said.type!r}.", hint=f"The types are {', '.join(ledger_page.TYPES)}.")
    if not 0 <= said.confidence <= 1:
        raise Invalid(f"The confidence {said.confidence} is not from 0 to 1.", hint="Give one such as 0.9.")
    return replace(
        said,
        content=fields.from_caller(space, said.content, "content", required=True).strip(),
        rationale=fields.from_caller(space, said.rationale or "", "rationale").strip() or None,
        provenance=fields.from_caller(space, said.provenance or "", "provenance", one_line=True) or None,
    )


def _summary_of_adding(kind: str, content: str) -> str:
    return f"Added {kind}: {shorten(content, 80)}"


def _is_typed_by_a_person(item: Item, commit: Commit | None) -> bool:
    """Whether a person wrote this item with `add`, `supersede` or `resolve`. One that they imported is not theirs."""
    if commit is None or commit.imported or commit.author_type != "human" or commit.session_tool != _BY_HAND:
        return False
    return bool(item.correction_of) or commit.summary == _summary_of_adding(item.type, item.content)


def _find_or_create_plan(space: Workspace, plan_name: str | None, title: str, objective: str) -> Plan:
    wanted = plan_name or title
    if not wanted:
        return plan_page.find(space, None)
    if plan := plan_page.named(space, wanted):
        return plan
    return plans.create(space, plans.Changes(name=plan_name, title=title or plan_name, description=objective))


def _find_active(ledger: Ledger, wanted: str) -> Item:
    item = ledger.find(wanted)
    if not item.is_active:
        raise Refused(f"Item {item.short_id} is deprecated.", hint="`akw ledger list` shows the active ones.")
    return item


def _place_in_session(session_id: str | None, turn: int | None) -> str | None:
    if not session_id:
        return None
    return f"session {session_id}, turn {turn}" if turn else f"session {session_id}"
