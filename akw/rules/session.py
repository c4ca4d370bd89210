"""The session in which a tool is called, and which pages hold there."""

from __future__ import annotations

import os

from akw.base import clock
from akw.base.locations import Locations, is_inside
from akw.base.settings import Settings
from akw.hosts.event import Event
from akw.hosts.tool_use import ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable

    from akw.journal.database import Database
    from akw.known_errors.reach import Ownership


class Session:
    """A session's agent, or one of its subagents, which has seen nothing that the agent was told.

    Most calls match no rule, so `journal` opens that only when it is asked to.
    """

    def __init__(
        self, locations: Locations, settings: Settings, event: Event, subagent: str, journal: Callable[[], Database]
    ) -> None:
        self.locations = locations
        self.folder = event.folder
        self.listener = f"{event.group_id} {subagent}"
        self.journal = journal
        self._settings = settings
        self._event = event
        self._ownership: Ownership | None = None
        self._is_visiting = False

    def as_visitor(self, use: ToolUse) -> list[Session]:
        """This session in each other repository where a call runs or has a file. Those projects' pages hold too."""
        folder = os.path.join(self.folder, use.folder)
        paths = [os.path.join(folder, path) for path in (*use.writes, *use.reads)] or [folder]
        visitors = []
        for top in dict.fromkeys(filter(None, map(self._other_repository, paths))):
            visitor = Session(self.locations, self._settings, self._event, "", self.journal)
            visitor.folder, visitor.listener, visitor._is_visiting = top, self.listener, True
            visitors.append(visitor)
        return visitors

    def has_left_for(self, visitor: Session) -> bool:
        """Whether a visit is to a known project that is no part of this one, as a submodule is."""
        from akw.base.checkout import Checkout
        from akw.journal import arrival

        if self._event.project or is_inside(visitor.folder, Checkout(self.folder).top):
            return False
        return arrival.find(self.journal(), Checkout(visitor.folder)) is not None

    def _other_repository(self, path: str) -> str:
        """The top of the repository that holds a path, or "" if that also holds the session's folder."""
        own = os.path.join(os.path.abspath(self.folder), "")
        place = os.path.abspath(path)
        while not own.startswith(os.path.join(place, "")) and place != os.path.dirname(place):
            if os.path.exists(os.path.join(place, ".git")):
                return place
            place = os.path.dirname(place)
        return ""

    def is_opted_out(self) -> bool:
        """Whether akw is to keep out of this session."""
        if is_inside(self.folder, self.locations.vault):
            return True
        if not self._settings.ignore:
            return False
        from akw.capture import ignore

        return ignore.covers(self._settings.ignore, self.journal(), self.folder, self._named_project())

    def is_under(self, page: sqlite3.Row) -> bool:
        """Whether a page is current, and is global or this project's."""
        return is_current(page) and (bool(page["is_global"]) or self.owns(page))

    def owns(self, page: sqlite3.Row) -> bool:
        """Whether a page names this project."""
        if self._ownership is None:
            from akw.known_errors.reach import Ownership

            self._ownership = Ownership(self.journal(), self._spellings())
        return self._ownership.is_own(page["project_id"], page["projects"])

    def _spellings(self) -> set[str]:
        from akw.journal import append, projects

        db = self.journal()
        named = self._named_project()
        segment = None if named or self._is_visiting else append.latest_segment(db, self._event.group_id)
        if segment and segment["project_id"]:
            project = projects.named(db, segment["project_id"])
            return projects.spellings(db, project) if project else set()
        from akw.base.checkout import Checkout
        from akw.journal import arrival

        checkout = Checkout(self.folder)
        project = arrival.find(db, checkout, named)
        name = named or checkout.named_project() or checkout.name
        return projects.spellings(db, project) if project else {name.lower()}

    def _named_project(self) -> str:
        return "" if self._is_visiting else self._event.project


def is_current(page: sqlite3.Row) -> bool:
    """Whether a page is neither superseded nor expired."""
    has_expired = page["expires"] and page["expires"] < clock.today()
    return not (has_expired or page["is_superseded"])
