"""What every view shares: a workspace for each request, the templates, and results kept until the vault changes."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import jinja2
from starlette.responses import HTMLResponse

from akw.base import clock
from akw.base.text import clean, count, shorten
from akw.index.index import Index
from akw.review import inbox
from akw.review.inbox_item import Item
from akw.search import refresh, trust
from akw.watch.resident import Resident, refresh_index
from akw.web import html
from akw.workspace import Workspace

Result = TypeVar("Result")


class Site:
    """Requests run one at a time, on the server's own thread."""

    def __init__(self, first: Workspace) -> None:
        self._first, self._resident = first, Resident(first.locations)
        self._kept: dict[str, tuple[object, Any]] = {}
        self.notice = ""
        """What the last action did, shown once."""
        self.earlier_edits: list[str] = []
        """The decisions made here, which undo takes back from the last."""
        self._templates = jinja2.Environment(loader=jinja2.PackageLoader("akw.web"), autoescape=True, trim_blocks=True)
        self._templates.globals |= {"count": count, "caveats": trust.caveats, "address": html.address}
        self._templates.filters |= {
            "shorten": shorten,
            "minute": clock.to_minute,
            "marked": html.marked,
            "diff": html.diff,
        }
        self._templates.filters["twice"] = lambda value: (value, value)
        with self.workspace() as space:
            refresh_index(space)

    def close(self) -> None:
        self._resident.close()

    def workspace(self) -> Workspace:
        first = self._first
        return self._resident.workspace(first.locations.vault if first.actor.is_curator else first.folder)

    def version(self, *, exactly: bool = False) -> str:
        """It changes whenever a view may have."""
        locations, follower = self._first.locations, self._resident.follower
        if exactly or follower.has_news:
            follower.current()
        runs = [each.path for each in os.scandir(locations.runs)] if os.path.isdir(locations.runs) else []
        changed = max(
            (os.stat(path).st_mtime_ns for path in (*runs, locations.failures) if os.path.exists(path)), default=0
        )
        return f"{follower.revision}.{changed}"

    def waiting(self, space: Workspace) -> list[Item]:
        return self.kept("inbox", lambda: inbox.items(space))

    def indexed(self, space: Workspace, use: Callable[[Index], Result]) -> Result:
        with refresh.index_of_disk(space) as index:
            return use(index)

    def kept(self, name: str, make: Callable[[], Result]) -> Result:
        if self._kept.get(name, (None,))[0] != (version := self.version(exactly=True)):
            self._kept[name] = version, make()
        result: Result = self._kept[name][1]
        return result

    def render(self, template: str, space: Workspace, status: int = 200, **values: Any) -> HTMLResponse:
        shared = {
            "notice": self.notice,
            "can_undo": bool(self.earlier_edits),
            "remarks": list(dict.fromkeys(space.remarks)),
        }
        self.notice = ""
        return HTMLResponse(clean(self._templates.get_template(template).render(shared | values)), status)
