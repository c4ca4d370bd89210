"""Making a plan, changing it, and the gate on its spec."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Conflict, Invalid, Refused
from akw.current_project import Scope, own_project
from akw.markdown import frontmatter
from akw.vault import filenames, tiers
from akw.vault.store import Change
from akw.work import fields, ledger_page, plan_page, task_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_NO_APPROVAL = dict.fromkeys(("approved_spec", "approved_by", "approved_at"))


@dataclass(frozen=True)
class Changes:
    """None leaves a field as it is."""

    name: str | None = None
    title: str | None = None
    description: str | None = None
    spec: str | None = None
    document: str | None = None
    status: str | None = None


def create(space: Workspace, given: Changes, *, created_by: str = "") -> Plan:
    space.require_initialised()
    title = fields.given(space, given.title or "", "title", one_line=True, required=True)
    name = fields.given(space, given.name or "", "name", one_line=True) or filenames.slug(title) or "plan"
    texts = {key: fields.given(space, getattr(given, key) or "", key) for key in ("description", "spec", "document")}
    author = fields.given(space, created_by, "author", one_line=True) or space.actor.name
    properties = {
        "id": os.urandom(4).hex(),
        "name": name,
        "title": title,
        "status": plan_page.DRAFT,
        "created_by": author,
    }
    with space.vault.change(f"Created the plan {name}", by_rule=True) as change:
        return write(space, change, own_project(space), properties, **texts)


def folder_for(project: Scope, name: str) -> str:
    return f"{tiers.WORK}/{filenames.slug(project.name) or project.id}/{filenames.slug(name) or 'plan'}"


def write(
    space: Workspace,
    change: Change,
    project: Scope,
    properties: Mapping[str, object],
    *,
    description: str = "",
    spec: str = "",
    document: str = "",
) -> Plan:
    """Its own page comes last, so that a kill leaves no half of a plan."""
    folder = folder_for(project, str(properties["name"]))
    if space.vault.exists(f"{folder}/{plan_page.PLAN}"):
        raise Conflict(f"There is already a plan {folder.rpartition('/')[2]}.", hint="Give another --name.")
    for name, text in ((plan_page.SPEC, spec), (plan_page.DOCUMENT, document)):
        _put(space, change, f"{folder}/{name}", text)
    stated = {
        "project": project.name,
        "project_id": project.id or None,
        "created_at": (at := fields.now()),
        "updated_at": at,
    }
    head = frontmatter.render({**properties, **{key: properties.get(key, value) for key, value in stated.items()}})
    change.create(f"{folder}/{plan_page.PLAN}", head + (f"{description}\n" if description else ""))
    return plan_page.load(space.locations.vault, folder)


def update(space: Workspace, wanted: str | None, changes: Changes) -> Plan:
    with space.vault.change("Updated a plan", by_rule=True) as change:
        plan, properties = plan_page.find(space, wanted), dict[str, object]()
        for key in ("name", "title"):
            if (value := getattr(changes, key)) is not None:
                properties[key] = fields.given(space, value, key, one_line=True, required=True)
        if "name" in properties and (other := plan_page.named(space, str(properties["name"]))) and other.id != plan.id:
            raise Conflict(f"There is already a plan {other.name}.", hint="Give another --name.")
        spec = plan.spec if changes.spec is None else fields.given(space, changes.spec, "spec")
        is_revised = plan_page.spec_hash(spec) != plan_page.spec_hash(plan.spec)
        if is_revised and not plan.is_live:
            raise Refused(f"The plan {plan.name} is {plan.status}, so its spec is fixed.", hint="Make a new plan.")
        status = plan_page.NEEDS_APPROVAL if is_revised and plan.status == plan_page.ACTIVE else plan.status
        if changes.status and changes.status != status:
            _check_move(plan, status, changes.status, is_approved=plan.is_approved and not is_revised)
            status = changes.status
        if is_revised or changes.status in (plan_page.NEEDS_APPROVAL, plan_page.DISCOVERY):
            properties |= _NO_APPROVAL
        if changes.status == plan_page.NEEDS_APPROVAL:
            properties["rejected_spec"] = None
        _put(space, change, f"{plan.folder}/{plan_page.SPEC}", spec if changes.spec is not None else None)
        if changes.document is not None:
            _put(
                space, change, f"{plan.folder}/{plan_page.DOCUMENT}", fields.given(space, changes.document, "document")
            )
        if changes.description is not None:
            body = fields.given(space, changes.description, "description")
            change.edit(plan.path, lambda text, newline: frontmatter.with_body(text, f"{body}\n", newline))
        return _set(change, plan, properties | {"status": status})


def approve(space: Workspace, wanted: str | None) -> Plan:
    space.actor.require_curator("approve a spec")
    with space.vault.change("Approved a spec") as change:
        plan = plan_page.find(space, wanted)
        if not plan.is_live:
            raise Refused(f"The plan {plan.name} is {plan.status}.", hint="Only a live plan can be approved.")
        if not plan.spec.strip():
            raise Refused(f"The plan {plan.name} has no spec.", hint="Give it one with `akw plan update --spec`.")
        return _set(
            change,
            plan,
            approval(space, plan.spec) | {"status": plan_page.ACTIVE, "rejected_spec": None, "reason": None},
        )


def approval(space: Workspace, spec: str) -> dict[str, object]:
    return {"approved_spec": plan_page.spec_hash(spec), "approved_by": space.actor.name, "approved_at": fields.now()}


def send_back(space: Workspace, wanted: str, reason: str) -> Plan:
    """The spec leaves the inbox until it changes."""
    space.actor.require_curator("reject a spec")
    with space.vault.change("Rejected a spec") as change:
        plan = plan_page.find(space, wanted)
        said = fields.given(space, reason, "reason", one_line=True) or None
        return _set(
            change,
            plan,
            {"status": plan_page.DISCOVERY, "rejected_spec": plan_page.spec_hash(plan.spec), "reason": said},
        )


def archive_stale(space: Workspace, older_than: str, *, dry_run: bool = False) -> list[Plan]:
    """Those in which nothing has happened for that long: in the plan, its pages, its tasks or its ledger."""
    if not (age := re.fullmatch(r"(\d{1,5})([hdw])", older_than.strip())):
        raise Invalid(f"{older_than!r} is not an age.", hint="Give one such as 12h, 7d or 2w.")
    cutoff = fields.milliseconds(clock.ago(hours=int(age[1]) * {"h": 1, "d": 24, "w": 168}[age[2]]))
    stale = []
    for plan in plan_page.every(space):
        try:
            if plan.status != plan_page.ARCHIVED and _last_activity(plan) <= cutoff:
                stale.append(plan)
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
    if dry_run:
        return stale
    with space.vault.change("Archived stale plans", by_rule=True) as change:
        return [_set(change, plan, {"status": plan_page.ARCHIVED}) for plan in stale]


def summary(plan: Plan) -> dict[str, object]:
    listed = task_page.of_plan(plan)
    by_status = {status: n for status in task_page.NEXT if (n := sum(task.status == status for task in listed))}
    total, completed = len(listed) - by_status.get(task_page.CANCELLED, 0), by_status.get(task_page.COMPLETED, 0)
    progress = {"total": total, "completed": completed, "needs_guidance": by_status.get(task_page.NEEDS_GUIDANCE, 0)}
    return {
        "plan": plan.row(),
        "progress": progress
        | {"percentage": int(100 * completed / total + 0.5) if total else 0, "by_status": by_status},
        "tasks": [
            task.row() | {"assignee": task.assignee or None, "worktree_dir": task.worktree_dir or None}
            for task in listed
        ],
    }


def _last_activity(plan: Plan) -> float:
    """A spec or document has no date of its own, so its file's counts, unless it was only written with the plan's."""
    times = [plan.updated_at, *(task.updated_at for task in task_page.of_plan(plan))]
    times += [commit.timestamp for commit in ledger_page.load(plan).commits]
    own, *others = (
        f"{plan.root}/{plan.folder}/{name}" for name in (plan_page.PLAN, plan_page.SPEC, plan_page.DOCUMENT)
    )
    edited = [
        at for path in others if os.path.exists(path) and (at := os.path.getmtime(path)) > os.path.getmtime(own) + 2
    ]
    return max([*map(fields.milliseconds, times), *(at * 1000 for at in edited)])


def _check_move(plan: Plan, status: str, wanted: str, *, is_approved: bool) -> None:
    if wanted not in plan_page.NEXT:
        raise Invalid(f"There is no plan status {wanted!r}.", hint=f"The statuses are {', '.join(plan_page.NEXT)}.")
    if wanted == plan_page.ACTIVE and plan.is_live and not is_approved:
        raise Refused(
            f"The plan {plan.name} cannot be active until a person approves its spec.",
            hint=f"That takes `akw plan approve {plan.folder.rpartition('/')[2]}`.",
        )
    if wanted not in plan_page.NEXT[status]:
        allowed = (
            f"It can become {', '.join(plan_page.NEXT[status])}."
            if plan_page.NEXT[status]
            else "If that was a mistake, `akw memory undo` can take it back."
        )
        raise Refused(f"The plan {plan.name} is {status}, and cannot become {wanted}.", hint=allowed)


def _set(change: Change, plan: Plan, properties: dict[str, object]) -> Plan:
    change.set_properties(plan.path, properties | {"updated_at": fields.now()})
    return plan_page.load(plan.root, plan.folder)


def _put(space: Workspace, change: Change, path: str, text: str | None) -> None:
    if text is not None and space.vault.exists(path):
        change.replace(path, text)
    elif text:
        change.create(path, text)
