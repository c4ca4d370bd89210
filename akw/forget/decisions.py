"""Carrying a person's approval of a spec, and their lock on a ledger item, over to the page without the text.

Each is a hash of the content, so forgetting would undo it. Only one that held before is carried over.
"""

import dataclasses
from collections.abc import Collection, Iterator

from akw.base.errors import Invalid
from akw.forget.prose import Cleaner
from akw.markdown import frontmatter
from akw.markdown.page import parse_page
from akw.work import ledger_page, plan_page
from akw.work.ledger_page import Item
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_AS_WRITTEN = ("content_as_written", "rationale_as_written")


@dataclasses.dataclass
class Decided:
    """What was decided in one plan, before any of its pages is rewritten."""

    plan: Plan
    on_spec: list[str]
    """The plan's properties that hold the hash of the spec as it reads."""
    items: list[Item]


def in_plans_of(space: Workspace, paths: Collection[str]) -> list[Decided]:
    """The decisions in the plans that these pages belong to."""
    folders = {"/".join(path.split("/")[:3]) for path in paths}
    found = []
    for folder in folders.intersection(plan_page.folders(space, everywhere=True)):
        try:
            plan = plan_page.load(space.vault.root, folder)
            holds = {"approved_spec": plan.is_approved, "rejected_spec": plan.is_rejected}
        except Invalid:
            continue
        found.append(Decided(plan, [key for key in holds if holds[key]], _items(plan)))
    return found


def with_text_as_written(cleaner: Cleaner, item: Item, before: str, after: str, newline: str) -> str:
    """An item's rewritten page, with its escaped text and the properties that keep the original in step again."""
    page = parse_page(item.path, before)
    if not page.get(*_AS_WRITTEN) or page.body != parse_page(item.path, item.page_text()).body:
        return after
    rationale = item.rationale and cleaner.markdown(item.rationale)
    cleaned = dataclasses.replace(item, content=cleaner.markdown(item.content), rationale=rationale)
    fresh = parse_page(item.path, cleaned.page_text())
    after = frontmatter.set_properties(after, {key: fresh.properties.get(key) for key in _AS_WRITTEN}, newline)
    return frontmatter.with_body(after, fresh.body, newline)


def renewed(space: Workspace, before: Decided) -> Iterator[tuple[str, dict[str, str]]]:
    """Each page whose hashes must follow its rewritten content, with the properties to set."""
    plan = plan_page.load(space.vault.root, before.plan.folder)
    if before.on_spec and plan.spec != before.plan.spec:
        yield plan.path, dict.fromkeys(before.on_spec, plan_page.spec_hash(plan.spec))
    locked = {item.id for item in before.items if item.status == ledger_page.LOCKED}
    for item in _items(plan):
        if item.id in locked and item.edited_since_lock:
            yield item.path, {"locked": item.content_hash}


def _items(plan: Plan) -> list[Item]:
    try:
        return ledger_page.items_of(plan)
    except Invalid:  # In a ledger that does not load, no lock holds.
        return []
