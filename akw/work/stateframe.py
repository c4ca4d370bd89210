"""Exchanging a ledger with Stateframe's files: `task.ledger.json` in and out, and `candidates.json` in."""

import json
import os
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from akw.base.errors import Conflict, Invalid
from akw.base.text import clean
from akw.current_project import own_project
from akw.redaction.redact import redact
from akw.vault import filenames
from akw.vault.store import Change
from akw.work import fields, ledger_page, plan_page, plans, stateframe_format
from akw.work.ledger import Statement, open_writer, vetted_statement
from akw.work.ledger_page import Commit, Header, Item, Ledger
from akw.work.plan_page import Plan
from akw.work.stateframe_format import Json
from akw.workspace import Workspace

_PLAN_STATUS = {"paused": plan_page.PAUSED, "complete": plan_page.COMPLETED, "abandoned": plan_page.CANCELLED}


@dataclass
class Report:
    """The result of validating a ledger. Only a valid one has a title and counts."""

    file: str
    errors: list[str]
    warnings: list[str]
    valid: bool
    title: str | None = None
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Imported:
    """The plan that a ledger was imported into, and how many commits and items were new or changed."""

    plan: str
    commits: int
    items: int


@dataclass
class Committed:
    """What became of the items in a file of candidates."""

    items: list[dict[str, object]] = field(default_factory=list)
    duplicates: int = 0
    dropped: list[str] = field(default_factory=list)
    """The faults of those that were left out."""


def export(ledger: Ledger) -> Json:
    """A ledger as the content of `task.ledger.json`."""
    return {
        "task": vars(ledger.header),
        "commits": [stateframe_format.commit_row(commit) for commit in ledger.commits],
        "state_items": [stateframe_format.item_row(item) for item in ledger.items],
    }


def validate(data: Any, name: str) -> Report:
    """Check the content of a `task.ledger.json`. `name` says where it came from."""
    faults = stateframe_format.ledger_faults(data)
    report = Report(clean(name), faults.errors, faults.warnings, valid=not faults.errors)
    if report.valid:
        report.title = data["task"]["title"]
        report.counts = counts(data)
    return report


def counts(data: Json) -> dict[str, int]:
    """How many commits and items an exported ledger has, and how many items of each status."""
    by_status = Counter(item["status"] for item in data["state_items"])
    totals = {"commits": len(data["commits"]), "items": len(data["state_items"])}
    return totals | {status: by_status[status] for status in ledger_page.STATUSES}


def import_ledger(space: Workspace, text: str, name: str, plan_name: str | None) -> Imported:
    """Import a `task.ledger.json` into the plan that is named, else the one that has this ledger, else a new one."""
    space.require_initialised()
    data = _vetted_ledger(space, text, name)
    header = Header(**data["task"])
    commits = [Commit(**each, position=position, imported=True) for position, each in enumerate(data["commits"])]
    items = [Item(**each, position=position) for position, each in enumerate(data["state_items"])]
    with space.vault.change(f"Imported the ledger {header.title}", by_rule=True) as change:
        plan = plan_page.named(space, plan_name) if plan_name else _plan_with_ledger(space, header.id)
        if plan is None:
            plan = _create_plan(space, change, header, plan_name)
        ours = ledger_page.load(plan)
        if ours.commits and ours.header.id != header.id:
            raise Conflict(f"The plan {plan.name} has another ledger.", hint="Name a new plan with --plan.")
        return _merge(space, change, ours, Ledger(plan, header, commits, items))


def commit_candidates(space: Workspace, text: str, name: str, plan_name: str | None) -> Committed:
    """Add the items of a `candidates.json` as provisional ones.

    A bad item is dropped, and one that the ledger has or once had is not added again.
    """
    data = stateframe_format.parse(text, name)
    stateframe_format.require_no_faults(name, stateframe_format.shape_faults(stateframe_format.CANDIDATES, data))
    if not plan_name:
        holder = _plan_with_ledger(space, data["task_id"])
        plan_name = holder.folder if holder else None
    with open_writer(space, plan_name, "Committed candidates") as writer:
        ledger = writer.ledger
        if data["task_id"] != ledger.header.id:
            raise Invalid(
                f"{clean(name)}: task_id is not {ledger.header.id}, that of the plan {ledger.plan.name}.",
                hint="Name the right plan with --plan, or correct the file.",
            )
        done = Committed()
        if new := _new_statements(space, ledger, data["items"], done):
            summary = _one_line(space, data, "session_summary")
            tool = _one_line(space, data, "session_tool")
            next_action = _one_line(space, data, "requested_next_action")
            commit = writer.commit(summary or "Candidates", tool=tool, next_action=next_action or None)
            done.items = [writer.add(commit, said).row() for said in new]
        return done


def _vetted_ledger(space: Workspace, text: str, name: str) -> Json:
    """Parse and check a ledger's file. An agent's text is redacted; a person's only draws warnings."""
    data: Json = stateframe_format.parse(text, name)
    stateframe_format.require_no_faults(name, stateframe_format.ledger_faults(data).errors)
    if any(item["status"] == ledger_page.LOCKED for item in data["state_items"]):
        space.actor.require_curator("import locked items")
    if space.actor.is_agent:
        data = json.loads(text, object_hook=_redacted_values)
    else:
        space.vault.vetted(text, where=name)
    return data


def _redacted_values(record: Json) -> Json:
    return {key: redact(value) if isinstance(value, str) else value for key, value in record.items()}


def _plan_with_ledger(space: Workspace, ledger_id: str) -> Plan | None:
    for plan in plan_page.every(space):
        if ledger_page.header_of(plan).id == ledger_id:
            return plan
    return None


def _create_plan(space: Workspace, change: Change, header: Header, plan_name: str | None) -> Plan:
    title = " ".join(clean(header.title).split())
    properties = {
        "id": os.urandom(4).hex(),
        "name": clean(plan_name or "") or filenames.slug(title) or "ledger",
        "title": title,
        "status": _PLAN_STATUS.get(header.status, plan_page.DRAFT),
    }
    return plans.write_new(space, change, own_project(space), properties)


def _merge(space: Workspace, change: Change, ours: Ledger, theirs: Ledger) -> Imported:
    """Write what an imported ledger has and the plan's own lacks. Any refusal comes before the first write."""
    plan = ours.plan
    our_commit_ids = {commit.id for commit in ours.commits}
    our_items = {item.id: item for item in ours.items}
    new_commits = [commit for commit in theirs.commits if commit.id not in our_commit_ids]
    new_items = [item for item in theirs.items if item.id not in our_items]

    # Its statuses replace ours only if it has all our commits, and more.
    changed_items = []
    if our_commit_ids < {commit.id for commit in theirs.commits}:
        shared = [item for item in theirs.items if item.id in our_items]
        changed_items = [item for item in shared if item.status != our_items[item.id].status]
    replaced = [our_items[item.id] for item in changed_items]
    if any(item.status == ledger_page.LOCKED for item in replaced):
        space.actor.require_curator("retire a locked item")
    plan_page.require_utf8(space, [item.path for item in replaced])

    _merge_header(space, change, ours, theirs.header)
    for commit in new_commits:
        change.create(*commit.new_page(plan))
    for item in sorted(new_items, key=lambda item: bool(item.correction_of)):  # Corrections come last.
        change.create(*item.new_page(plan))
    for item in changed_items:
        change.replace(our_items[item.id].path, item.page_text())
    return Imported(plan.name, len(new_commits), len(new_items) + len(changed_items))


def _merge_header(space: Workspace, change: Change, ours: Ledger, header: Header) -> None:
    """Write an imported header, unless the plan's ledger is under way and is at least as new."""
    path = ledger_page.header_path(ours.plan)
    text = ledger_page.header_page(ours.plan, header)
    if not space.vault.exists(path):
        change.create(path, text)
    elif not ours.commits or fields.milliseconds(header.updated_at) > fields.milliseconds(ours.header.updated_at):
        change.replace(path, text)


def _new_statements(space: Workspace, ledger: Ledger, candidates: list[Any], done: Committed) -> list[Statement]:
    """The candidates that are sound and say something new. The others are counted in `done`."""
    known = {item.gist for item in ledger.items}
    new = []
    for index, candidate in enumerate(candidates):
        if faults := _candidate_faults(candidate, f"items.{index}"):
            done.dropped += faults
            continue
        given = Statement(
            type=candidate["type"],
            content=candidate["content"],
            rationale=candidate["rationale"],
            confidence=candidate["confidence"],
            provenance=candidate["provenance"],
        )
        said = vetted_statement(space, given)
        if said.gist in known:
            done.duplicates += 1
        else:
            known.add(said.gist)
            new.append(said)
    return new


def _candidate_faults(candidate: Any, path: str) -> list[str]:
    faults = stateframe_format.shape_faults(stateframe_format.CANDIDATE, candidate, path)
    if not faults and not candidate["content"].strip():
        return [f"{path}.content: is blank"]
    return faults


def _one_line(space: Workspace, data: Json, key: str) -> str:
    return fields.from_caller(space, data[key] or "", key, one_line=True)
