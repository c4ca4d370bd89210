"""Making and changing plans. A plan becomes active only once a person has approved its spec."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Conflict, Invalid, Refused
from akw.current_project import Scope, own_project
from akw.markdown import frontmatter
from akw.vault import filenames, tiers
from akw.vault.store import Change
from akw.work import approved_spec, fields, ledger_page, plan_page, task_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_NO_APPROVAL = dict.fromkeys(("approved_spec", "approved_by", "approved_at"))
_HOURS_IN = {"h": 1, "d": 24, "w": 7 * 24}
_SAME_WRITE_SECONDS = 2


@dataclass(frozen=True)
class Changes:
    """The fields that a caller gives for a plan. None leaves a field as it is."""

    name: str | None = None
    title: str | None = None
    description: str | None = None
    spec: str | None = None
    document: str | None = None
    status: str | None = None


def create(space: Workspace, given: Changes, *, created_by: str = "") -> Plan:
    """Start a plan in the caller's project, as a draft."""
    space.require_initialised()
    title = fields.from_caller(space, given.title or "", "title", one_line=True, required=True)
    name = fields.from_caller(space, given.name or "", "name", one_line=True) or filenames.slug(title) or "plan"
    description = fields.from_caller(space, given.description or "", "description")
    spec = fields.from_caller(space, given.spec or "", "spec")
    document = fields.from_caller(space, given.document or "", "document")
    author = fields.from_caller(space, created_by, "author", one_line=True) or space.actor.name
    properties = {
        "id": os.urandom(4).hex(),
        "name": name,
        "title": title,
        "status": plan_page.DRAFT,
        "created_by": author,
    }
    with space.vault.change(f"Created the plan {name}", by_rule=True) as change:
        project = own_project(space)
        return write_new(space, change, project, properties, description=description, spec=spec, document=document)


def folder_for(project: Scope, name: str) -> str:
    """Where a new plan of this name goes in the vault."""
    return f"{tiers.WORK}/{filenames.slug(project.name) or project.id}/{filenames.slug(name) or 'plan'}"


def check_new_folder(space: Workspace, folder: str) -> None:
    """Raise if a new plan cannot be written into this folder. A spec or a document may be there already."""
    if space.vault.exists(f"{folder}/{plan_page.PLAN}"):
        raise Conflict(f"There is already a plan {plan_page.folder_name(folder)}.", hint="Give another --name.")
    plan_page.require_utf8(space, [f"{folder}/{plan_page.SPEC}", f"{folder}/{plan_page.DOCUMENT}"])


def write_new(
    space: Workspace,
    change: Change,
    project: Scope,
    properties: Mapping[str, object],
    *,
    description: str = "",
    spec: str = "",
    document: str = "",
) -> Plan:
    """Write a new plan's pages. Its own page comes last, so that a kill leaves no half of a plan."""
    folder = folder_for(project, str(properties["name"]))
    check_new_folder(space, folder)
    _write_text(space, change, f"{folder}/{plan_page.SPEC}", spec)
    _write_text(space, change, f"{folder}/{plan_page.DOCUMENT}", document)

    now = fields.now()
    stated = dict(properties)
    stated.setdefault("project", project.name)
    stated.setdefault("project_id", project.id or None)
    stated.setdefault("created_at", now)
    stated.setdefault("updated_at", now)
    body = f"{description}\n" if description else ""
    change.create(f"{folder}/{plan_page.PLAN}", frontmatter.render(stated) + body)
    return plan_page.load(space.locations.vault, folder)


def update(space: Workspace, wanted: str | None, changes: Changes) -> Plan:
    """Change a plan. A change to its spec voids the approval."""
    with space.vault.change("Updated a plan", by_rule=True) as change:
        plan = plan_page.find(space, wanted)
        properties = _new_name_and_title(space, plan, changes)
        spec = plan.spec if changes.spec is None else fields.from_caller(space, changes.spec, "spec")
        is_revised = plan_page.spec_hash(spec) != plan_page.spec_hash(plan.spec)
        properties |= _new_status(plan, changes.status, is_revised=is_revised)

        texts = {}
        if changes.spec is not None:
            texts[plan.spec_path] = spec
        if changes.document is not None:
            texts[plan.document_path] = fields.from_caller(space, changes.document, "document")
        plan_page.require_utf8(space, [plan.path, *texts])
        for path, content in texts.items():
            _write_text(space, change, path, content)
        if changes.description is not None:
            body = fields.from_caller(space, changes.description, "description")
            change.edit(plan.path, lambda text, newline: frontmatter.with_body(text, f"{body}\n", newline))
        return _set_properties(change, plan, properties)


def approve(space: Workspace, wanted: str | None) -> Plan:
    """Approve a plan's spec as it reads now, and make the plan active."""
    space.actor.require_curator("approve a spec")
    with space.vault.change("Approved a spec") as change:
        plan = plan_page.find(space, wanted)
        if not plan.is_live:
            raise Refused(f"The plan {plan.name} is {plan.status}.", hint="Only a live plan can be approved.")
        if not plan.spec.strip():
            raise Refused(f"The plan {plan.name} has no spec.", hint="Give it one with `akw plan update --spec`.")
        # The approval is tied to the spec's text, so all of that text must be readable.
        plan_page.require_utf8(space, [plan.spec_path])
        approved_spec.keep(space, plan)
        properties = approval(space, plan.spec) | {"status": plan_page.ACTIVE, "rejected_spec": None, "reason": None}
        return _set_properties(change, plan, properties)


def approval(space: Workspace, spec: str) -> dict[str, object]:
    """The properties that record the caller's approval of this spec."""
    return {"approved_spec": plan_page.spec_hash(spec), "approved_by": space.approver, "approved_at": fields.now()}


def send_back(space: Workspace, wanted: str, reason: str) -> Plan:
    """Reject a plan's spec. It leaves the inbox until it changes."""
    space.actor.require_curator("reject a spec")
    with space.vault.change("Rejected a spec") as change:
        plan = plan_page.find(space, wanted)
        properties = {
            "status": plan_page.DISCOVERY,
            "rejected_spec": plan_page.spec_hash(plan.spec),
            "reason": fields.from_caller(space, reason, "reason", one_line=True) or None,
        }
        return _set_properties(change, plan, properties)


def archive_stale(space: Workspace, older_than: str, *, dry_run: bool = False) -> list[Plan]:
    """Archive the plans in whose pages, tasks and ledger nothing has happened for an age such as `7d`."""
    cutoff = fields.milliseconds(clock.ago(hours=_hours(older_than)))
    stale = []
    for plan in plan_page.every(space):
        try:
            if plan.status != plan_page.ARCHIVED and _last_activity(plan) <= cutoff:
                stale.append(plan)
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
    plan_page.require_utf8(space, [plan.path for plan in stale])
    if dry_run:
        return stale
    with space.vault.change("Archived stale plans", by_rule=True) as change:
        return [_set_properties(change, plan, {"status": plan_page.ARCHIVED}) for plan in stale]


def summary(plan: Plan, tasks: list[task_page.Task]) -> dict[str, object]:
    """A plan with its progress and tasks, for JSON output. Cancelled tasks do not count toward the total."""
    counts = Counter(task.status for task in tasks)
    total = len(tasks) - counts[task_page.CANCELLED]
    completed = counts[task_page.COMPLETED]
    return {
        "plan": plan.row(),
        "progress": {
            "total": total,
            "completed": completed,
            "needs_guidance": counts[task_page.NEEDS_GUIDANCE],
            "percentage": int(100 * completed / total + 0.5) if total else 0,
            "by_status": {status: counts[status] for status in task_page.NEXT if counts[status]},
        },
        "tasks": [
            task.row() | {"assignee": task.assignee or None, "worktree_dir": task.worktree_dir or None}
            for task in tasks
        ],
    }


def _new_name_and_title(space: Workspace, plan: Plan, changes: Changes) -> dict[str, object]:
    """The properties that rename a plan. Raises if another plan has the new name."""
    properties: dict[str, object] = {}
    if changes.name is not None:
        properties["name"] = fields.from_caller(space, changes.name, "name", one_line=True, required=True)
    if changes.title is not None:
        properties["title"] = fields.from_caller(space, changes.title, "title", one_line=True, required=True)
    if "name" in properties:
        namesake = plan_page.named(space, str(properties["name"]))
        if namesake and namesake.id != plan.id:
            raise Conflict(f"There is already a plan {namesake.name}.", hint="Give another --name.")
    return properties


def _new_status(plan: Plan, wanted: str | None, *, is_revised: bool) -> dict[str, object]:
    """The properties that set a plan's status, and remove any decision on its spec that no longer holds."""
    if is_revised and not plan.is_live:
        raise Refused(f"The plan {plan.name} is {plan.status}, so its spec is fixed.", hint="Make a new plan.")
    status = plan.status
    if is_revised and status == plan_page.ACTIVE:
        status = plan_page.NEEDS_APPROVAL
    if wanted and wanted != status:
        _check_move(plan, status, wanted, is_approved=plan.is_approved and not is_revised)
        status = wanted

    properties: dict[str, object] = {"status": status}
    if is_revised or wanted in (plan_page.NEEDS_APPROVAL, plan_page.DISCOVERY):
        properties |= _NO_APPROVAL
    if wanted == plan_page.NEEDS_APPROVAL:
        properties["rejected_spec"] = None
    return properties


def _check_move(plan: Plan, status: str, wanted: str, *, is_approved: bool) -> None:
    if wanted not in plan_page.NEXT:
        raise Invalid(f"There is no plan status {wanted!r}.", hint=f"The statuses are {', '.join(plan_page.NEXT)}.")
    if wanted == plan_page.ACTIVE and plan.is_live and not is_approved:
        raise Refused(
            f"The plan {plan.name} cannot be active until a person approves its spec.",
            hint=f"That takes `akw plan approve {plan_page.folder_name(plan.folder)}`.",
        )
    allowed = plan_page.NEXT[status]
    if wanted not in allowed:
        if allowed:
            hint = f"It can become {', '.join(allowed)}."
        else:
            hint = "If that was a mistake, `akw memory undo` can take it back."
        raise Refused(f"The plan {plan.name} is {status}, and cannot become {wanted}.", hint=hint)


def _hours(age: str) -> int:
    match = re.fullmatch(r"(\d{1,5})([hdw])", age.strip())
    if not match:
        raise Invalid(f"{age!r} is not an age.", hint="Give one such as 12h, 7d or 2w.")
    number, unit = match.groups()
    return int(number) * _HOURS_IN[unit]


def _last_activity(plan: Plan) -> float:
    """When anything last happened in a plan, in milliseconds since 1970."""
    times = [plan.updated_at]
    times += [task.updated_at for task in task_page.of_plan(plan)]
    times += [commit.timestamp for commit in ledger_page.load(plan).commits]
    latest: float = max(map(fields.milliseconds, times))

    # A spec or document has no date of its own, so its file's counts, unless it was only written with the plan's page.
    plan_written = os.path.getmtime(f"{plan.root}/{plan.path}")
    for path in (plan.spec_path, plan.document_path):
        file = f"{plan.root}/{path}"
        if os.path.exists(file):
            written = os.path.getmtime(file)
            if written > plan_written + _SAME_WRITE_SECONDS:
                latest = max(latest, written * 1000)
    return latest


def _set_properties(change: Change, plan: Plan, properties: Mapping[str, object]) -> Plan:
    change.set_properties(plan.path, {**properties, "updated_at": fields.now()})
    return plan_page.load(plan.root, plan.folder)


def _write_text(space: Workspace, change: Change, path: str, text: str) -> None:
    """Write a spec or a document. No page is created for empty text."""
    if space.vault.exists(path):
        change.replace(path, text)
    elif text:
        change.create(path, text)
