"""What waits on a person in the plans: specs to approve, and ledger items to lock."""

from collections.abc import Iterator

from akw.base.errors import Invalid
from akw.base.text import clean, shorten
from akw.journal import edits
from akw.pages import history
from akw.review.inbox_item import Detail, Item
from akw.work import ledger, ledger_page, plan_page, plans
from akw.work.plan_page import Plan
from akw.workspace import Workspace

SPEC, LEDGER_ITEM = "spec", "ledger_item"


def items(space: Workspace) -> Iterator[Item]:
    for plan in (plan for plan in plan_page.every(space, everywhere=True) if plan.is_live):
        try:
            if plan.awaits_approval:
                path, title = f"{plan.folder}/{plan_page.SPEC}", clean(plan.title)
                yield Item(path, SPEC, title, project=plan.project, date=plan.updated_at[:10], id=plan.id)
            for each in ledger_page.items_of(plan):
                if each.is_active and each.status == ledger_page.PROVISIONAL:
                    title = f"{each.type}: {shorten(clean(each.content), 100)}"
                    yield Item(
                        each.path, LEDGER_ITEM, title, project=plan.project, date=each.created_at[:10], id=each.id
                    )
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")


def describe(space: Workspace, shown: Detail) -> None:
    plan = _plan_of(space, shown.item)
    if shown.item.kind == SPEC:
        shown.text = plan.description or f"The spec of the plan {plan.name}. Approving it lets its tasks be claimed."
        shown.diff = history.unified(shown.item.path, _last_approved(space, plan, shown.item.path), plan.spec)
        return
    item = ledger_page.load(plan).find(shown.item.id)
    shown.text = clean(item.content + (f" Because: {item.rationale}" if item.rationale else ""))
    if item.edited_since_lock:
        shown.warnings.append("It was edited after it was locked.")
    said = f"{item.content}\nconfidence: {item.confidence}\nprovenance: {item.provenance}"
    shown.diff = history.unified(item.path, f"status: provisional\n{said}", f"status: locked\n{said}")


def accept(space: Workspace, item: Item) -> str:
    folder = _plan_of(space, item).folder
    if item.kind == SPEC:
        return f"Approved the spec of {plans.approve(space, folder).name}"
    ledger.lock(space, folder, item.id)
    return f"Locked {item.title}"


def reject(space: Workspace, item: Item, reason: str) -> str:
    folder = _plan_of(space, item).folder
    if item.kind == SPEC:
        return f"Sent back the spec of {plans.send_back(space, folder, reason).name}"
    space.actor.require_curator("reject a ledger item")
    ledger.supersede(space, folder, item.id, None, note=reason)
    return f"Rejected {item.title}"


def _plan_of(space: Workspace, item: Item) -> Plan:
    return plan_page.load(space.locations.vault, "/".join(item.path.split("/")[:3]))


def _last_approved(space: Workspace, plan: Plan, path: str) -> str | None:
    """The text of the spec that was last approved, if this machine's history has it."""
    approvals = b"".join(
        edits.contents(space.reader, edit)[1] or b"" for edit in edits.listed(space.reader, path=plan.path)
    )
    texts = (
        data.decode(errors="replace")
        for edit in edits.listed(space.reader, path=path)
        for data in edits.contents(space.reader, edit)[::-1]
        if data
    )
    return next((text for text in texts if plan_page.spec_hash(text).encode() in approvals and text != plan.spec), None)
