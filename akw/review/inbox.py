"""The one inbox: all that waits on a person, best first, with what it takes to decide."""

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from akw.base.errors import Conflict, Invalid, NotFound
from akw.capture.catch_up import catch_up
from akw.index.filter import PageFilter
from akw.known_errors import learn
from akw.lessons import clarity
from akw.markdown.page import Page, Unreadable, load_page
from akw.pages import backlinks, history
from akw.pages.find import find_page
from akw.review import (
    authorship,
    claims,
    evidence,
    found,
    inbox_conflicts,
    inbox_contents,
    inbox_rules,
    inbox_stale,
    inbox_version,
    inbox_work,
    lesson_page,
    lessons,
    memory_page,
    merge,
    pitfall_neighbours,
    pitfall_page,
    pitfalls,
    promote,
    proposal_page,
    reach,
    rewording,
    similar,
    skill_draft,
)
from akw.review.decision import AS_PROPOSED, Placement
from akw.review.inbox_item import Detail, Item
from akw.rules.triggers import Triggers
from akw.search import refresh
from akw.vault import claim_text, personal, quotations, tiers
from akw.vault.scan import stamp_of
from akw.workspace import Workspace

SHOWN = 10
"""How many items `akw review` lists by default."""

ReadDrafts = dict[str, tuple[int, Item]]
"""By path, the stamp that a draft had when it was read, and its item."""

_MAX_SIMILAR = 4
_MAX_RELATED = 3


class Outcome(NamedTuple):
    sentence: str
    """What the decision did."""
    edit_id: str | None
    """The edit by which to undo it, if it can be undone."""


class _Handler(Protocol):
    """A module that deals with the inbox's items of some kinds, other than drafts."""

    def describe(self, space: Workspace, shown: Detail, /) -> None: ...

    def accept(self, space: Workspace, item: Item, /) -> str: ...

    def reject(self, space: Workspace, item: Item, reason: str, /) -> str: ...


def items(space: Workspace) -> list[Item]:
    """All that waits: sync conflicts, then specs, then drafts by their support, then ledger items."""
    add_found(space)
    return queued(space)


def queued(space: Workspace, read: ReadDrafts | None = None) -> list[Item]:
    """As `items`, without first looking for new lessons and pitfalls. A caller that asks often keeps `read`."""
    return inbox_contents.in_order(space, _drafts(space, {} if read is None else read))


def add_found(space: Workspace) -> None:
    """Bring the proposals that akw finds itself up to date, in every project."""
    if not space.is_initialised:
        return
    catch_up(space)
    scanned = space.stores.scan()
    with contextlib.suppress(*found.NOT_NOW), learn.fresh(space, scanned) as opened:
        grown = pitfalls.update(space, scanned, opened).grown
        grown += lessons.update(space, space.stores.scan() if grown else scanned, opened).grown
        if grown:  # A second pass notes the new pages, so that the next look is quick.
            pitfalls.update(space, space.stores.scan(), opened)


def find(space: Workspace, path: str) -> Item:
    """The waiting item at this path. Raises `NotFound`."""
    for item in itertools.chain(queued(space), inbox_stale.items(space)):
        if item.path == path:
            return item
    raise NotFound(f"{path} is no longer waiting.", hint="It was decided, moved or deleted meanwhile.")


def count_session_drafts(space: Workspace) -> int:
    """How many session drafts there are. They are not queued."""
    return len(space.stores.scan_of(tiers.SESSIONS).stamps)


def detail(space: Workspace, item: Item, chosen: Triggers | None = None, wording: str = "") -> Detail:
    """What a person is shown of an item, in order to decide on it. They may have a rule and a wording in mind."""
    if not item.is_a_draft:
        shown = Detail(item, text="", diff="", version=version(space, item))
        _handler(item).describe(space, shown)
        return shown
    read_version = version(space, item)  # First, so that an edit while it is read is never taken as shown.
    page = authorship.as_reworded(space.reader, space.vault.read(item.path))
    item = replace(item, title=page.title, personal=personal.is_personal(page))
    item = inbox_rules.with_rule(space, item, chosen, wording)
    text = rewording.claim_of(page)
    shown = Detail(item, text=text, diff="", version=read_version, quotations=proposal_page.quotations(page))
    draft = lesson_page.without_turn(page)
    if item.kind == "skill":
        shown.more = draft.body.strip("\n")
    elif not proposal_page.is_one_paragraph(draft):
        shown.more = quotations.without(claim_text.after_claim(draft)).strip("\n")
    _add_promotion(space, shown)
    if item.status in proposal_page.DECIDED:
        shown.warnings.append(f"Its page says {item.status}, which `akw review --apply` carries out.")
    if wording and not chosen:
        shown.warnings += inbox_rules.warnings_on(space, item, wording)
    _check_quotations(shown)
    _add_turn(shown, page)
    _add_neighbours(space, shown, page)
    return shown


def version(space: Workspace, item: Item) -> str:
    """A mark of the item and of the page that it would change, which `accept` and `reject` check."""
    return inbox_version.of_item(space, item)


def decide(space: Workspace, act: Callable[[], str]) -> Outcome:
    """Carry out a decision as one change. `act` is a call of `accept` or `reject`."""
    with space.vault.change("Review") as change:
        sentence = act()
        latest = history.listed(space, limit=1)
        made_an_edit = bool(latest) and latest[0].change_id == change.id
        return Outcome(sentence, latest[0].id if made_an_edit else None)


def accept(
    space: Workspace,
    item: Item,
    shown_version: str,
    placement: Placement = AS_PROPOSED,
    *,
    into: str = "",
    page_version: str = "",
    everywhere: bool = False,
    wording: str = "",
    shown_wording: str = "",
) -> str:
    """Accept an item, unless it changed after it was shown. Returns what was done, as a sentence.

    The rest is for a draft. `page_version` is the mark of the page that it goes `into` or replaces, if that was shown.
    `shown_wording` is the wording that `detail` was given, and so the one for which its rule was shown.
    Raises `reach.Narrowed` if other projects would lose the page that it replaces. `everywhere` replaces it for all.
    """
    with space.vault.change(f"Accepted {item.title}"):
        inbox_version.check_item(space, item, shown_version)
        if not item.is_a_draft:
            return _handler(item).accept(space, item)
        inbox_rules.check_fits(space, item, placement.rule, wording, shown_wording)
        if page_version:
            inbox_version.check_page(space, find_page(space, into or placement.supersedes), page_version)
        if into:
            merged = merge.merge(space, item.path, into, placement, wording=wording)
            space.remarks += merged.rules
            return f"Merged into {merged.path}"
        placement = replace(placement, everywhere=everywhere or placement.everywhere)
        promoted = promote.promote(space, item.path, placement, wording=wording, was_shown=True)
    space.remarks += promoted.rules
    sentence = f"Promoted to {promoted.path}{', as a personal page' if placement.personal else ''}"
    return f"{sentence}, in place of {promoted.superseded}" if promoted.superseded else sentence


def reject(space: Workspace, item: Item, reason: str, shown_version: str = "") -> str:
    """Reject an item, unless it was shown and has changed since. Returns what was done, as a sentence."""
    with space.vault.change(f"Rejected {item.title}"):
        if shown_version:
            inbox_version.check_item(space, item, shown_version)
        if not item.is_a_draft:
            return _handler(item).reject(space, item, reason)
        promote.reject(space, item.path, reason)
    return f"Rejected {item.title}"


def _handler(item: Item) -> _Handler:
    if item.kind in inbox_conflicts.KINDS:
        return inbox_conflicts
    return inbox_stale if item.kind == inbox_stale.STALE else inbox_work


def _drafts(space: Workspace, read: ReadDrafts) -> list[Item]:
    """The proposals and skill drafts, the best supported first."""
    root = space.locations.vault
    drafts = []
    for path in inbox_contents.draft_paths(space):
        stamp = stamp_of(root, path)
        if path in read and read[path][0] == stamp:
            drafts.append(read[path][1])
            continue
        try:
            page = evidence.check_again(space, load_page(root, path))
            drafts.append(_draft_item(page))
            if not page.get(proposal_page.UNHEARD):  # Its quotation may yet be found.
                read[path] = stamp, drafts[-1]
        except Unreadable as error:
            space.remarks.append(error.message)
        except FileNotFoundError:
            continue
    return sorted(drafts, key=_priority, reverse=True)


def _priority(item: Item) -> tuple[float, int, float, str]:
    # An error may recur in dozens of sessions, and must not bury what the user said in two.
    seen = min(item.seen, pitfalls.MIN_SESSIONS) if item.evidence == proposal_page.OBSERVED else item.seen
    support = seen * proposal_page.STRENGTH[item.evidence]
    may_go_last = item.kind == lesson_page.KIND and not item.warnings
    doubt = min(clarity.of(item.title), 0) if may_go_last else 0
    return support, item.seen, doubt, item.date or ""


def _draft_item(page: Page) -> Item:
    kind = page.get("kind") or "fact"
    if tiers.tier_of(page.path) == "skill_draft":
        kind = "skill"
    return Item(
        path=page.path,
        kind=kind,
        title=claim_text.as_meant(page).title,
        seen=proposal_page.seen_of(page),
        evidence=proposal_page.evidence_of(page),
        project=page.get("project") or None,
        date=page.date,
        status=page.get("status").lower() or proposal_page.PENDING,
        warnings=tuple(lesson_page.warnings_on(page)),
        imported_from=page.get(memory_page.FILE) or None,
        personal=personal.is_personal(page),
    )


def _add_promotion(space: Workspace, shown: Detail) -> None:
    """Show the page that accepting would make, and warn of any page that it would replace."""
    try:
        planned = promote.plan(space, shown.item.path)
    except (Conflict, Invalid) as error:
        shown.warnings.append(error.message)
        return
    result = planned.result
    shown.diff = history.unified(result.path, None, result.text)
    if not skill_draft.is_skill(result.path):
        shown.reach = reach.of_page(result)
    if planned.superseded:
        old = space.vault.read(planned.superseded)
        shown.replaced = history.unified(old.path, old.body.strip("\n"), result.body.strip("\n"))
        warning = f"It supersedes {planned.superseded}."
        if planned.superseded_changed:
            warning += " That page was edited after this was proposed."
        shown.warnings.append(" ".join([warning, *planned.ended, planned.loss]).strip())


def _add_turn(shown: Detail, draft: Page) -> None:
    """Show the turn around a lesson, and warn if the user has since said the opposite."""
    shown.turn += [remark for remark in lesson_page.remarks_on(draft) if remark.label not in lesson_page.WARNINGS]
    shown.warnings += lesson_page.warnings_on(draft)


def _check_quotations(shown: Detail) -> None:
    """Warn if the quotations do not seem to support the claim."""
    if not shown.quotations:
        return
    claim = claims.read(shown.text)
    quoted = [claims.read(quotation.text) for quotation in shown.quotations]
    if all(set(each.terms).isdisjoint(claim.terms) for each in quoted):
        shown.warnings.append("The quotation shares no word with the claim.")
    elif any(each.denies(claim) or claim.denies(each) for each in quoted):
        shown.warnings.append("The quotation may say the opposite of the claim.")


def _add_neighbours(space: Workspace, shown: Detail, draft: Page) -> None:
    """Add the claims that are like this one, and the curated pages that it could be merged into."""
    item = shown.item
    pitfall = pitfall_page.read(draft)
    with refresh.index_of_disk(space) as index:
        scope = similar.scope_of(space, draft.get("project_id", "project"))
        # A record of what happened makes no claim that another could repeat or contradict.
        alike = [] if pitfall and pitfall.sessions else similar.similar(index, shown.text, scope, without=item.path)
        if pitfall:
            near, related = pitfall_neighbours.find(index, pitfall, scope, without=item.path)
        else:
            near = []
            curated = PageFilter(tiers=["knowledge"], project=scope)
            related = backlinks.related(index, f"{item.title} {shown.text}", curated, without=item.path)
    near += [each.as_near() for each in alike if all(each.entry.path != other.path for other in near)]
    shown.similar = near[:_MAX_SIMILAR]
    shown.related = related[:_MAX_RELATED]
    shown.related_versions = {each.path: inbox_version.of_page(space, each.path) for each in shown.related}
    opposed = [f"{lesson_page.AGAINST} {path}." for path in similar.opposed(alike, shown.text)]
    shown.warnings = list(dict.fromkeys(shown.warnings + opposed))
