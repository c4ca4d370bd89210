"""Changing a ledger. Each change appends one commit, and writes it before the items that name it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from akw.base.errors import Conflict, Invalid, Refused
from akw.base.text import count, shorten
from akw.journal import append
from akw.vault.store import Change
from akw.work import fields, ledger_page, plan_page, plans
from akw.work.ledger_page import Commit, Item, Ledger
from akw.workspace import Workspace

DEFAULT_CONFIDENCE = 0.8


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
    def __init__(self, space: Workspace, change: Change, ledger: Ledger) -> None:
        self.ledger, self._space, self._change = ledger, space, change

    def commit(self, summary: str, *, tool: str = "", next_action: str | None = None, **ids: list[str]) -> Commit:
        ledger, actor = self.ledger, self._space.actor
        self.start()
        turn = append.latest_turn(self._space.reader, actor.group_id) if actor.group_id else None
        made = Commit(
            str(uuid.uuid4()),
            ledger.header.id,
            ledger.commits[-1].id,
            "agent" if actor.is_agent else "human",
            actor.name,
            tool or (actor.name if actor.is_agent else "cli"),
            fields.now(),
            shorten(summary, 2000),
            next_action,
            f"session {actor.group_id}{f', turn {turn}' if turn else ''}" if actor.group_id else None,
            ledger.commits[-1].position + 1,
            actor.group_id,
            turn,
            ids.get("locked", []),
            ids.get("unlocked", []),
        )
        return self._append(made)

    def start(self) -> None:
        """The first commit is the same on every machine, so two that start one ledger do not give it two roots."""
        header = self.ledger.header
        if not self.ledger.commits:
            first = ledger_page.derived_id(header.id, "root")
            self._append(
                Commit(first, header.id, None, "system", "akw", "akw", header.created_at, "Started the ledger")
            )

    def add(self, commit: Commit, said: Statement, correction_of: str | None = None) -> Item:
        ledger = self.ledger
        item = Item(
            str(uuid.uuid4()),
            ledger.header.id,
            commit.id,
            None,
            said.type,
            said.content,
            said.rationale,
            said.confidence,
            said.provenance or commit.raw_context_ref or "manual CLI entry",
            ledger_page.PROVISIONAL,
            correction_of,
            commit.timestamp,
            max((each.position for each in ledger.items), default=-1) + 1,
        )
        item.path = self._change.create(*item.page(ledger.plan))
        ledger.items.append(item)
        return item

    def mark(self, item: Item, status: str, commit: Commit) -> Item:
        if status == ledger_page.DEPRECATED:
            item.superseded_in_commit = commit.id
            self._change.set_properties(item.path, {"superseded_in_commit": commit.id})
        else:
            self._change.set_properties(
                item.path, {"locked": item.content_hash if status == ledger_page.LOCKED else None}
            )
        item.status, item.edited_since_lock = status, False
        return item

    def _append(self, commit: Commit) -> Commit:
        self._change.create(*commit.page(self.ledger.plan))
        self.ledger.commits.append(commit)
        return commit


@contextmanager
def writing(space: Workspace, plan_name: str | None, summary: str) -> Iterator[Writer]:
    with space.vault.change(summary, by_rule=True) as change:
        yield Writer(space, change, ledger_page.load(plan_page.find(space, plan_name)))


def init(space: Workspace, plan_name: str | None, title: str, objective: str, domain: str) -> Ledger:
    """Give a plan's ledger its objective, making the plan if need be."""
    with space.vault.change("Started a ledger", by_rule=True) as change:
        title = fields.given(space, title, "title", one_line=True)
        plan = plan_page.named(space, plan_name or title) if plan_name or title else plan_page.find(space, None)
        plan = plan or plans.create(space, plans.Changes(plan_name, title or plan_name, objective))
        ledger = ledger_page.load(plan)
        if space.vault.exists(ledger_page.header_path(plan)):
            raise Conflict(f"The plan {plan.name} has a ledger already.", hint=f"Edit {ledger_page.header_path(plan)}.")
        old = ledger.header
        objective = fields.given(space, objective, "objective").strip() or old.objective
        ledger.header = replace(old, title=title or old.title, objective=objective, domain=domain)
        change.create(ledger_page.header_path(plan), ledger_page.header_page(plan, ledger.header))
        Writer(space, change, ledger).start()
        return ledger


def add(space: Workspace, plan_name: str | None, said: Statement) -> Item:
    said = vetted(space, said)
    with writing(space, plan_name, "Added to a ledger") as writer:
        if same := next((item for item in writer.ledger.items if item.is_active and item.gist == said.gist), None):
            space.remarks.append(f"The ledger says that already, as {same.short_id}.")
            return same
        return writer.add(writer.commit(f"Added {said.type}: {shorten(said.content, 80)}"), said)


def lock(space: Workspace, plan_name: str | None, wanted: str) -> list[Item]:
    """One item, or `all` that are provisional."""
    space.actor.require_curator("lock a ledger item")
    with writing(space, plan_name, "Locked in a ledger") as writer:
        chosen = writer.ledger.active(ledger_page.PROVISIONAL) if wanted == "all" else [_active(writer.ledger, wanted)]
        if not chosen:
            raise Refused("No item is provisional.", hint="There is nothing to lock.")
        if new := [item for item in chosen if item.status != ledger_page.LOCKED]:
            commit = writer.commit(f"Locked {count(len(new), 'item')}", locked=[item.id for item in new])
            for item in new:
                writer.mark(item, ledger_page.LOCKED, commit)
        return chosen


def unlock(space: Workspace, plan_name: str | None, wanted: str) -> Item:
    space.actor.require_curator("unlock a ledger item")
    with writing(space, plan_name, "Unlocked in a ledger") as writer:
        if (item := _active(writer.ledger, wanted)).status != ledger_page.LOCKED:
            raise Refused(f"Item {item.short_id} is not locked.", hint="`akw ledger list` shows each one's status.")
        return writer.mark(
            item, ledger_page.PROVISIONAL, writer.commit(f"Unlocked {item.short_id}", unlocked=[item.id])
        )


def supersede(space: Workspace, plan_name: str | None, wanted: str, said: Statement | None, *, note: str = "") -> Item:
    """Retire an item. Returns its replacement, whose type is the same if none is given, or else the item."""
    with writing(space, plan_name, "Superseded in a ledger") as writer:
        old = _active(writer.ledger, wanted)
        if old.status == ledger_page.LOCKED:
            space.actor.require_curator("retire a locked item")
        said = said and vetted(space, replace(said, type=said.type or old.type))
        note = fields.given(space, note, "note", one_line=True) or (said.content if said else old.content)
        commit = writer.commit(f"{'Superseded' if said else 'Retired'} {old.short_id}: {shorten(note, 200)}")
        new = writer.add(commit, said, old.id) if said else old
        writer.mark(old, ledger_page.DEPRECATED, commit)
        return new


def resolve(space: Workspace, plan_name: str | None, wanted: str, answer: str, rationale: str | None = None) -> Item:
    """A question gives way to its answer. A blocker, a step or an assumption just ends."""
    item = _active(ledger_page.load(plan_page.find(space, plan_name)), wanted)
    if item.type != "open_question":
        return supersede(space, plan_name, item.id, None, note=answer)
    if not answer.strip():
        raise Invalid(f"Item {item.short_id} is a question, so it needs an answer.", hint="Give it after the id.")
    said = Statement("resolved_question", answer, rationale or f"It answers: {item.content}")
    return supersede(space, plan_name, item.id, said)


def vetted(space: Workspace, said: Statement) -> Statement:
    if said.type not in ledger_page.TYPES:
        raise Invalid(f"There is no item type {said.type!r}.", hint=f"The types are {', '.join(ledger_page.TYPES)}.")
    if not 0 <= said.confidence <= 1:
        raise Invalid(f"The confidence {said.confidence} is not from 0 to 1.", hint="Give one such as 0.9.")
    return Statement(
        said.type,
        fields.given(space, said.content, "content", required=True).strip(),
        fields.given(space, said.rationale or "", "rationale").strip() or None,
        said.confidence,
        fields.given(space, said.provenance or "", "provenance", one_line=True) or None,
    )


def _active(ledger: Ledger, wanted: str) -> Item:
    if not (item := ledger.find(wanted)).is_active:
        raise Refused(f"Item {item.short_id} is deprecated.", hint="`akw ledger list` shows the active ones.")
    return item
