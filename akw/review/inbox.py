"""The one inbox: all that waits on a person, best first, with what it takes to decide."""

from collections.abc import Callable
from types import ModuleType

from akw.base.errors import Conflict, NotFound
from akw.index.filter import PageFilter
from akw.markdown import frontmatter
from akw.markdown.page import Page, Unreadable, load_page
from akw.pages import backlinks, history
from akw.review import claims, evidence, inbox_conflicts, inbox_work, promote, proposal_page, similar
from akw.review.inbox_item import Detail, Item
from akw.review.propose import Near
from akw.search import refresh
from akw.vault import tiers
from akw.vault.scan import scan
from akw.vault.store import digest
from akw.workspace import Workspace

SHOWN = 10


def items(space: Workspace) -> list[Item]:
    root, found = space.locations.vault, []
    for path in proposal_page.waiting(root):
        try:
            found.append(_item(evidence.check_again(space, load_page(root, path))))
        except Unreadable as error:
            space.remarks.append(error.message)
        except FileNotFoundError:
            continue
    found.sort(
        key=lambda item: (item.seen * proposal_page.STRENGTH[item.evidence], item.seen, item.date or ""), reverse=True
    )
    # A spec holds work up. A ledger item is in the handoff already, labelled, so it can wait.
    work = list(inbox_work.items(space))
    specs = [item for item in work if item.kind == inbox_work.SPEC]
    return [*inbox_conflicts.items(space), *specs, *found, *(item for item in work if item.kind != inbox_work.SPEC)]


def find(space: Workspace, path: str) -> Item:
    if item := next((item for item in items(space) if item.path == path), None):
        return item
    raise NotFound(f"{path} is no longer waiting.", hint="It was decided, moved or deleted meanwhile.")


def session_drafts(space: Workspace) -> int:
    return len(scan(space.locations.vault, tiers.SESSIONS).stamps)


def detail(space: Workspace, item: Item) -> Detail:
    if not item.is_a_draft:
        _keeper(item).describe(space, shown := Detail(item, "", "", version(space, item)))
        return shown
    page = space.vault.read(item.path)
    shown = Detail(
        item, page.summary if item.kind == "skill" else proposal_page.claim_of(page), "", version(space, item)
    )
    shown.quotations = proposal_page.quotations(page)
    try:
        planned = promote.plan(space, item.path)
    except Conflict as error:
        shown.warnings.append(error.message)
    else:
        shown.diff = history.unified(planned.target, None, frontmatter.set_properties(page.text, planned.properties))
        if planned.superseded:
            edited = " That page was edited after this was proposed." if planned.superseded_changed else ""
            shown.warnings.append(f"It supersedes {planned.superseded}.{edited}")
    if item.status in (proposal_page.ACCEPTED, proposal_page.REJECTED):
        shown.warnings.append(f"Its page says {item.status}, which `akw review --apply` carries out.")
    said = [claims.read(quotation.text) for quotation in shown.quotations]
    claim = claims.read(shown.text)
    if said and not any({*each.terms} & {*claim.terms} for each in said):
        shown.warnings.append("The quotation shares no word with the claim.")
    elif any(each.denied & claim.affirmed or each.affirmed & claim.denied for each in said):
        shown.warnings.append("The quotation may say the opposite of the claim.")

    with refresh.index_of_disk(space) as index:
        scope = similar.scope_of(space, page.get("project_id", "project"))
        near = similar.similar(index, shown.text, scope, without=item.path)
        shown.similar = [Near(each.entry.path, each.claim, each.entry.tier) for each in near[:4]]
        shown.related = backlinks.related(
            index, f"{item.title} {shown.text}", PageFilter(tiers=["knowledge"], project=scope), without=item.path
        )[:3]
        shown.warnings += [f"It may say the opposite of {path}." for path in similar.opposed(near, shown.text)]

    return shown


def version(space: Workspace, item: Item) -> str:
    return digest(space.vault.read_bytes(item.path))


def decide(space: Workspace, act: Callable[[], str]) -> tuple[str, str | None]:
    """What a decision did, and the edit by which to undo it, if it can be undone."""
    with space.vault.change("Review") as change:
        said, latest = act(), history.listed(space, limit=1)
        return said, next((edit.id for edit in latest if edit.change_id == change.id), None)


def accept(space: Workspace, item: Item, shown_version: str, *, into: str = "", supersedes: str = "") -> str:
    """Returns what was done, as a sentence."""
    with space.vault.change(f"Accepted {item.title}"):
        if version(space, item) != shown_version:
            raise Conflict(f"{item.path} changed while it was on show.", hint="Look at it again.")
        if not item.is_a_draft:
            return str(_keeper(item).accept(space, item))
        if into:
            return f"Merged into {promote.merge(space, item.path, into).path}"
        done = promote.promote(space, item.path, supersedes=supersedes, force=True)
    return f"Promoted to {done.path}" + (f", in place of {done.superseded}" if done.superseded else "")


def reject(space: Workspace, item: Item, reason: str) -> str:
    if not item.is_a_draft:
        return str(_keeper(item).reject(space, item, reason))
    promote.reject(space, item.path, reason)
    return f"Rejected {item.title}"


def _keeper(item: Item) -> ModuleType:
    """The module that describes, accepts and rejects an item that is no draft."""
    return inbox_conflicts if item.kind in inbox_conflicts.KINDS else inbox_work


def _item(page: Page) -> Item:
    is_skill = tiers.tier_of(page.path) == "skill_draft"
    return Item(
        page.path,
        "skill" if is_skill else page.get("kind") or "fact",
        page.title,
        proposal_page.seen_of(page),
        proposal_page.evidence_of(page),
        page.get("project") or None,
        page.date,
        page.get("status").lower() or proposal_page.PENDING,
    )
