"""Bringing Stateframe's `task.ledger.json` into a plan's ledger, and giving a ledger back in that format."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from akw.base.errors import Conflict, Invalid
from akw.base.text import clean
from akw.current_project import own_project
from akw.redaction.redact import redact
from akw.vault import filenames
from akw.work import fields, ledger_page, plan_page, plans, stateframe_format
from akw.work.ledger import Statement, vetted, writing
from akw.work.ledger_page import Commit, Header, Item, Ledger
from akw.work.stateframe_format import Json
from akw.workspace import Workspace

_PLAN_STATUS = {"paused": plan_page.PAUSED, "complete": plan_page.COMPLETED, "abandoned": plan_page.CANCELLED}


@dataclass
class Report:
    file: str
    errors: list[str]
    warnings: list[str]
    valid: bool
    title: str | None = None
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Imported:
    plan: str
    commits: int
    items: int
    """Those that were new or changed."""


def export(ledger: Ledger) -> Json:
    return {
        "task": vars(ledger.header),
        "commits": [stateframe_format.only(stateframe_format.COMMIT, commit) for commit in ledger.commits],
        "state_items": [stateframe_format.only(stateframe_format.ITEM, item) for item in ledger.items],
    }


def validate(data: Any, name: str) -> Report:
    errors, warnings = stateframe_format.faults(data)
    report = Report(clean(name), errors, warnings, not errors)
    if not errors:
        report.title, report.counts = data["task"]["title"], counts(data)
    return report


def counts(data: Json) -> dict[str, int]:
    by_status = {
        status: sum(item["status"] == status for item in data["state_items"]) for status in ledger_page.STATUSES
    }
    return {"commits": len(data["commits"]), "items": len(data["state_items"])} | by_status


def import_ledger(space: Workspace, text: str, name: str, plan_name: str | None) -> Imported:
    """Into the plan that is named, else the one that has this ledger, else a new one."""
    space.require_initialised()
    data = stateframe_format.parse(text, name)
    stateframe_format.refuse(name, stateframe_format.faults(data)[0])
    if any(item["status"] == ledger_page.LOCKED for item in data["state_items"]):
        space.actor.require_curator("import locked items")
    if space.actor.is_agent:
        data = json.loads(
            text, object_hook=lambda each: {k: redact(v) if isinstance(v, str) else v for k, v in each.items()}
        )
    else:
        space.vault.vetted(text, where=name)
    header = Header(**data["task"])
    with space.vault.change(f"Imported the ledger {header.title}", by_rule=True) as change:
        plan = plan_page.named(space, plan_name) if plan_name else holder_of(space, header.id)
        if plan is None:
            title = " ".join(clean(header.title).split())
            properties = {
                "id": os.urandom(4).hex(),
                "name": clean(plan_name or "") or filenames.slug(title) or "ledger",
            }
            properties |= {"title": title, "status": _PLAN_STATUS.get(header.status, plan_page.DRAFT)}
            plan = plans.write(space, change, own_project(space), properties)
        ledger = ledger_page.load(plan)
        if ledger.commits and ledger.header.id != header.id:
            raise Conflict(f"The plan {plan.name} has another ledger.", hint="Name a new plan with --plan.")
        if not space.vault.exists(ledger_page.header_path(plan)):
            change.create(ledger_page.header_path(plan), ledger_page.header_page(plan, header))
        elif not ledger.commits or fields.milliseconds(header.updated_at) > fields.milliseconds(
            ledger.header.updated_at
        ):
            change.replace(ledger_page.header_path(plan), ledger_page.header_page(plan, header))
        known, own = {commit.id for commit in ledger.commits}, {item.id: item for item in ledger.items}
        commits = [Commit(**each, position=at, imported=True) for at, each in enumerate(data["commits"])]
        is_ahead = known < {commit.id for commit in commits}  # Only then do its statuses replace ours.
        for commit in (new := [commit for commit in commits if commit.id not in known]):
            change.create(*commit.page(plan))
        items = [Item(**each, position=at) for at, each in enumerate(data["state_items"])]
        added = [item for item in items if item.id not in own]
        changed = [item for item in items if is_ahead and item.id in own and item.status != own[item.id].status]
        for item in sorted(added, key=lambda item: bool(item.correction_of)):
            change.create(*item.page(plan))
        for item in changed:
            if own[item.id].status == ledger_page.LOCKED:
                space.actor.require_curator("retire a locked item")
            change.replace(own[item.id].path, item.page(plan)[1])
        return Imported(plan.name, len(new), len(added) + len(changed))


def holder_of(space: Workspace, task_id: str) -> plan_page.Plan | None:
    return next((plan for plan in plan_page.every(space) if ledger_page.header_of(plan).id == task_id), None)


@dataclass
class Committed:
    items: list[dict[str, object]] = field(default_factory=list)
    duplicates: int = 0
    dropped: list[str] = field(default_factory=list)


def commit_candidates(space: Workspace, text: str, name: str, plan_name: str | None) -> Committed:
    """As provisional items. A bad one is dropped, and one that the ledger has or had is not added again."""
    data = stateframe_format.parse(text, name)
    stateframe_format.refuse(name, stateframe_format.shape_faults(stateframe_format.CANDIDATES, data))
    holder = None if plan_name else holder_of(space, data["task_id"])
    with writing(space, holder.folder if holder else plan_name, "Committed candidates") as writer:
        ledger, done, new = writer.ledger, Committed(), list[Statement]()
        known = {item.gist for item in ledger.items}
        if data["task_id"] != ledger.header.id:
            raise Invalid(
                f"{clean(name)}: task_id is not {ledger.header.id}, that of the plan {ledger.plan.name}.",
                hint="Name the right plan with --plan, or correct the file.",
            )
        for at, each in enumerate(data["items"]):
            faults = stateframe_format.shape_faults(stateframe_format.CANDIDATE, each, f"items.{at}")
            if faults or not each["content"].strip():
                done.dropped += faults or [f"items.{at}.content: is blank"]
                continue
            said = vetted(space, Statement(**{key: each[key] for key in Statement.__annotations__}))
            if said.gist in known:
                done.duplicates += 1
            else:
                known.add(said.gist)
                new.append(said)
        if new:
            summary, tool, action = (
                fields.given(space, data[key] or "", key, one_line=True)
                for key in ("session_summary", "session_tool", "requested_next_action")
            )
            commit = writer.commit(summary or "Candidates", tool=tool, next_action=action or None)
            done.items = [writer.add(commit, said).row() for said in new]
        return done
