"""The order in which a person goes through the inbox: the project that they are in comes first."""

from dataclasses import dataclass

from akw.current_project import Scope, is_in_no_project, project_given, project_here
from akw.review.inbox_item import Item
from akw.workspace import Workspace


@dataclass(frozen=True)
class Order:
    project: Scope | None
    """None in a folder that is no project of akw's. Every item is then the person's own."""
    is_alone: bool = False
    """Whether the person asked for this project's items and no others."""

    @classmethod
    def of(cls, space: Workspace, named: str = "") -> "Order":
        """The order for the project that was named, or else for the one that the caller works in."""
        if named:
            return cls(project_given(space, named), is_alone=True)
        here = project_here(space)
        return cls(here if here.id and not is_in_no_project(space) else None)

    def is_own(self, item: Item) -> bool:
        """Whether an item is this project's. One of no project concerns them all, unless one was asked for."""
        if self.project is None:
            return True
        return self.project.holds(item.project) if item.project else not self.is_alone

    def arranged(self, items: list[Item]) -> list[Item]:
        """The project's items, and then the others. Each part keeps its order."""
        own = [item for item in items if self.is_own(item)]
        return own if self.is_alone else own + [item for item in items if not self.is_own(item)]
