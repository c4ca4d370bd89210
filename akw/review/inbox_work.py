"""The inbox items that come from plans: specs to approve, and ledger items to lock."""

from collections.abc import Iterator

from akw.base import clock
from akw.base.errors import Invalid
from akw.base.text import clean, shorten
from akw.pages import history
from akw.review.inbox_item import Detail, Item
from akw.work import approved_spec, ledger, ledger_page, plan_page, plans
from akw.work.plan_page import Plan
from akw.workspace import Workspace

SPEC = "spec"
LEDGER_ITEM = "ledger_item"

_TITLE_CHARS = 100


def items(space: Workspace) -> Iterator[Item]:
    """What waits in the live plans of every project. What cannot be read is left out with a remark."""
    for plan in plan_page.every(space, everywhere=True):
        if not plan.is_live:
            continue
        try:
            yield from _items_of(plan)
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")


def describe(space: Workspace, shown: Detail) -> None:
    """Fill in what the spec or ledger item says, and the difference that accepting makes."""
    plan = plan_of(space, shown.item)
    if shown.item.kind == SPEC:
        _describe_spec(space, shown, plan)
        return
    entry = ledger_page.load(plan).find(shown.item.id)
    because = f" Because: {entry.rationale}" if entry.rationale else ""
    shown.text = clean(entry.content + because)
    if entry.edited_since_lock:
        shown.warnings.append("It was edited after it was locked.")
    fields = f"{entry.content}\nconfidence: {entry.confidence}\nprovenance: {entry.provenance}"
    shown.diff = history.unified(entry.path, f"status: provisional\n{fields}", f"status: locked\n{fields}")


def accept(space: Workspace, item: Item) -> str:
    """Approve a spec, or lock a ledger item."""
    folder = plan_of(space, item).folder
    if item.kind == SPEC:
        approved = plans.approve(space, folder)
        return f"Approved the spec of {approved.name}"
    ledger.lock(space, folder, item.id)
    return f"Locked {item.title}"


def reject(space: Workspace, item: Item, reason: str) -> str:
    """Send a spec back, or supersede a ledger item with nothing."""
    folder = plan_of(space, item).folder
    if item.kind == SPEC:
        sent_back = plans.send_back(space, folder, reason)
        return f"Sent back the spec of {sent_back.name}"
    space.actor.require_curator("reject a ledger item")
    ledger.supersede(space, folder, item.id, None, note=reason)
    return f"Rejected {item.title}"


def _items_of(plan: Plan) -> Iterator[Item]:
    if plan.awaits_approval:
        path = plan.spec_path
        yield Item(
            path, SPEC, clean(plan.title), project=plan.project, date=clock.local_day(plan.updated_at), id=plan.id
        )
    for entry in ledger.awaiting_review(plan):
        title = f"{entry.type}: {shorten(clean(entry.content), _TITLE_CHARS)}"
        yield Item(
            entry.path, LEDGER_ITEM, title, project=plan.project, date=clock.local_day(entry.created_at), id=entry.id
        )


def plan_of(space: Workspace, item: Item) -> Plan:
    folder = "/".join(item.path.split("/")[:3])  # work/PROJECT/PLAN
    return plan_page.load(space.locations.vault, folder)


def _describe_spec(space: Workspace, shown: Detail, plan: Plan) -> None:
    """A spec that was approved before is shown by what has changed since."""
    shown.text = plan.description or f"The spec of the plan {plan.name}. Approving it lets its tasks be claimed."
    approved_hash = approved_spec.last_hash(space, plan)
    approved = approved_spec.with_hash(space, plan, approved_hash) if approved_hash else None
    if approved is None or approved == plan.spec:
        shown.diff = history.unified(shown.item.path, None, plan.spec)
    else:
        shown.diff = history.unified(shown.item.path, approved.rstrip(), plan.spec.rstrip())
        shown.is_revision = True
    if approved_hash and approved is None:
        shown.warnings.append("This machine does not have the text that was approved before, so all of it is shown.")
