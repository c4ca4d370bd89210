"""The session in which a tool is called, and which pages hold there."""

from __future__ import annotations

from akw.base import clock
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.hosts.event import Event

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

    def is_opted_out(self) -> bool:
        """Whether akw is to keep out of this session."""
        from akw.base.locations import is_inside

        if is_inside(self.folder, self.locations.vault):
            return True
        if not self._settings.ignore:
            return False
        from akw.capture import ignore

        return ignore.covers(self._settings.ignore, self.journal(), self.folder, self._event.project)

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
        segment = append.latest_segment(db, self._event.group_id)
        if segment and segment["project_id"] and not self._event.project:
            project = projects.named(db, segment["project_id"])
            return projects.spellings(db, project) if project else set()
        from akw.base.checkout import Checkout
        from akw.journal import arrival

        checkout = Checkout(self.folder)
        project = arrival.find(db, checkout, self._event.project)
        name = self._event.project or checkout.named_project() or checkout.name
        return projects.spellings(db, project) if project else {name.lower()}


def is_current(page: sqlite3.Row) -> bool:
    """Whether a page is neither superseded nor expired."""
    has_expired = page["expires"] and page["expires"] < clock.today()
    return not (has_expired or page["is_superseded"])
