"""Which projects a page is given to, and what a merge or a replacement would take from them."""

from dataclasses import dataclass

from akw.base.errors import Conflict
from akw.current_project import project_named
from akw.index.entry import Entry, entry_of
from akw.markdown.page import Page
from akw.search import refresh, trust
from akw.workspace import Workspace


class Narrowed(Conflict):
    """A replacement would leave some projects with neither the old page nor the new."""


@dataclass(frozen=True)
class Reach:
    """The projects whose briefing has a page. A page with no project that is not global is in none."""

    projects: tuple[str, ...]
    is_global: bool

    def __str__(self) -> str:
        if self.is_global:
            return "every project"
        return ", ".join(self.projects) or "no project"

    @property
    def is_briefed(self) -> bool:
        return self.is_global or bool(self.projects)

    def covers(self, space: Workspace, other: "Reach") -> bool:
        if self.is_global or other.is_global:
            return self.is_global
        return not other.beyond(space, self)

    def beyond(self, space: Workspace, other: "Reach") -> list[str]:
        """The projects that this names and the other does not, under any of their names."""
        return [name for name in self.projects if not project_named(space, name).holds(*other.projects)]


def of_page(page: Page) -> Reach:
    entry = entry_of(page, modified=0)
    projects = tuple(entry.projects or filter(None, [entry.project_id]))
    return Reach(projects, not projects and (page.is_true("pinned") or page.is_global))


def lost_by_replacing(space: Workspace, old: Page, new: Reach) -> str:
    """A sentence on who would lose a page if one with this reach replaced it, or "" if nobody would."""
    held = of_page(old)
    if new.covers(space, held):
        return ""
    return f"{old.path} holds in {held} and its replacement in {new}, so the rest would lose it."


def lost_by_merging(space: Workspace, claim: Reach, target: Page) -> str:
    """A sentence on why agents would not get a claim from this page, or "" if they would.

    A page of no project loses nothing, since the briefing gives its merged claims to their own projects.
    """
    entry = entry_of(target, modified=0)
    if trust.is_expired(entry):
        return f"{target.path} has expired, so no agent would get the claim."
    if successor := _successor_of(space, entry):
        return f"{target.path} is superseded by {successor}, so no agent would get the claim."
    held = of_page(target)
    if held.projects and not held.covers(space, claim):
        return f"The claim is for {claim}, and {target.path} holds only in {held}."
    return ""


def changed_by_merging(space: Workspace, claim: Reach, target: Page) -> list[str]:
    """Sentences on how a merge that loses nothing still changes where or how long a claim holds."""
    changes = []
    held = of_page(target)
    if claim.projects and not claim.covers(space, held):
        changes.append(f"The claim now holds in {held}, as {target.path} does.")
    if expires := entry_of(target, modified=0).expires:
        changes.append(f"The claim expires with {target.path}, on {expires}.")
    return changes


def _successor_of(space: Workspace, entry: Entry) -> str:
    with refresh.index_of_disk(space) as index:
        return trust.successors_in(index).get(entry.path, "")
