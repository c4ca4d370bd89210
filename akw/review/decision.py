"""What promoting, merging and rejecting share: the draft, the curator's choices, and the result."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from akw.base.errors import Refused
from akw.current_project import root_of
from akw.markdown import canvas, frontmatter, links
from akw.markdown.page import Page, parse_page
from akw.pages.find import find_page
from akw.review import (
    authorship,
    inbox_conflicts,
    lesson_page,
    proposal_page,
)
from akw.rules.triggers import Triggers
from akw.vault import citations, filenames, personal, tiers
from akw.vault.neighbours import Neighbours
from akw.vault.scan import scan
from akw.workspace import Workspace


@dataclass(frozen=True)
class Decided:
    """What was done with a draft."""

    action: str
    """One of promoted, merged and rejected."""
    source: str
    path: str
    superseded: str | None = None
    reason: str | None = None
    rules: list[str] = field(default_factory=list)
    """A sentence on each rule that this started or ended."""


@dataclass(frozen=True)
class Placement:
    """Where the curator wants a draft, if not where it would go by itself."""

    to: str = ""
    project: str = ""
    is_global: bool = False
    supersedes: str = ""
    everywhere: bool = False
    """Whether it is to hold wherever the page that it supersedes did."""
    personal: bool = False
    shared: bool = False
    """Whether a draft that is personal is to be so no longer."""
    rule: Triggers | None = None
    """The rule that it is to have, in place of its own."""


AS_PROPOSED = Placement()


def waiting_draft(space: Workspace, given: str) -> Page:
    """Read the draft that `given` names, in its newest wording. One that was rejected can be decided on again."""
    path = find_page(space, given)
    inbox_conflicts.refuse_if_forgotten(space, path)
    if path.startswith(tiers.WORK + "/"):
        raise Refused(f"{path} is part of a plan.", hint="Use `akw plan approve`, `akw ledger lock` or `akw review`.")
    if path.endswith(canvas.ENDING):
        raise Refused(f"{path} is a canvas, which cannot record a decision.", hint="Move it in Obsidian.")
    if filenames.is_conflict_copy(path):
        raise Refused(
            f"{path} is a sync's copy of another page.", hint="Settle it in `akw review`, or merge it by hand."
        )
    is_archived = path.startswith(tiers.ARCHIVE) and tiers.tier_of(path) != tiers.REJECTED
    if is_archived or not path.startswith("1_drafts/"):
        raise Refused(f"{path} is not a waiting draft.", hint="`akw review` lists those.")
    page = lesson_page.without_turn(space.vault.read(path))
    meant = authorship.as_reworded(space.reader, page)
    if meant is page:
        return page
    return parse_page(path, proposal_page.with_wording(meant, page.text, "\n"))


def audience(placement: Placement) -> dict[str, object]:
    """The property that makes a page personal or shared, if the curator has chosen."""
    if placement.personal:
        return {personal.KEY: True}
    return {personal.KEY: None} if placement.shared else {}


def with_properties(draft: Page, properties: Mapping[str, object]) -> Page:
    return parse_page(draft.path, frontmatter.set_properties(draft.text, properties))


def try_edit(space: Workspace, path: str, properties: Mapping[str, object]) -> None:
    """Raise now if these properties could not be set, before any page has been moved or changed."""
    decoded = space.vault.read_to_edit(path)
    frontmatter.set_properties(decoded.text, properties, decoded.newline)


def cited_hashes(space: Workspace, draft: Page) -> list[str]:
    """The hashes of the files that a draft cites, as those files are now."""
    cited = draft.get_list(citations.FILES)
    if not cited:
        return []
    root = root_of(space, draft.get("project_id", "project", "origin"))
    return citations.hash_lines(root, cited)


def page_superseded_by(space: Workspace, draft: Page) -> str | None:
    """The knowledge page that a draft asks to replace, if it exists."""
    target = links.target_of(draft.get("supersedes"))
    if not target:
        return None
    path = target.removesuffix(".md") + ".md"
    if tiers.tier_of(path) != "knowledge":  # Obsidian has rewritten the link in its own way.
        root = space.locations.vault
        path = Neighbours(root).resolver_among(scan(root, tiers.KNOWLEDGE).stamps).resolve(target, draft.path) or ""
    if tiers.tier_of(path) == "knowledge" and space.vault.exists(path):
        return path
    return None
