"""What every view shares: a workspace for each request, the templates, and results kept until the vault changes."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import jinja2
from starlette.responses import HTMLResponse

from akw.base import clock
from akw.base.text import clean, count, shorten
from akw.review import inbox
from akw.review.inbox_item import Item
from akw.watch.resident import Resident, refresh_index
from akw.web import diff, html
from akw.web.finder import Finder
from akw.web.review_tabs import Tabs
from akw.work import plan_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

Given = Mapping[str, str]
"""A request's values: those in its path, and those in its query or form."""
Result = TypeVar("Result")


class _Kept(NamedTuple):
    version: str
    result: Any
    remarks: list[str]


class Site:
    """The state of one `akw ui`. Requests run one at a time, on the server's own thread."""

    def __init__(self, starter: Workspace) -> None:
        self._locations = starter.locations
        self._is_curator = starter.actor.is_curator
        self._folder = starter.folder
        self._resident = Resident(starter.locations)
        self.finder = Finder()
        self._templates = _templates()
        self._kept: dict[str, _Kept] = {}
        self._drafts: inbox.ReadDrafts = {}
        self.tabs = Tabs()
        with self.workspace() as space:
            refresh_index(space)

    def close(self) -> None:
        self.finder.close()
        self._resident.close()

    def workspace(self) -> Workspace:
        """A workspace for one request, with the rights of whoever started the server."""
        # An agent is the curator inside the vault, which is how `--as-curator` reaches each request.
        return self._resident.workspace(self._locations.vault if self._is_curator else self._folder)

    def version(self, *, exactly: bool = False) -> str:
        """A mark that changes whenever a view may have. With `exactly`, it waits for file events still on their way."""
        follower = self._resident.follower
        if exactly or follower.has_news:
            follower.current()
        return f"{follower.revision}.{self._last_change_outside_vault()}"

    def waiting(self, space: Workspace) -> list[Item]:
        """The items that wait for review."""
        self.finder.look(space)
        return self._until_changed(space, "inbox", lambda: inbox.queued(space, self._drafts))

    def plans(self, space: Workspace) -> list[Plan]:
        """The plans of every project."""
        return self._until_changed(space, "plans", lambda: plan_page.every(space, everywhere=True))

    def render(self, template: str, space: Workspace, status: int = 200, **values: Any) -> HTMLResponse:
        """Fill a template. It also gets the request's remarks."""
        shared = {"remarks": list(dict.fromkeys(space.remarks))}
        text = self._templates.get_template(template).render(shared | values)
        return HTMLResponse(clean(text), status)

    def _until_changed(self, space: Workspace, name: str, make: Callable[[], Result]) -> Result:
        """The result of `make`, which is called again only after the version changes. Its remarks are repeated."""
        version = self.version(exactly=True)
        if name not in self._kept or self._kept[name].version != version:
            earlier = len(space.remarks)
            self._kept[name] = _Kept(version, make(), space.remarks[earlier:])
        space.remarks += self._kept[name].remarks
        result: Result = self._kept[name].result
        return result

    def _last_change_outside_vault(self) -> int:
        """When a runbook's run or the record of hook failures last changed."""
        paths = [self._locations.failures]
        if os.path.isdir(self._locations.runs):
            paths += [entry.path for entry in os.scandir(self._locations.runs)]
        return max((os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)), default=0)


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("akw.web"), autoescape=True, trim_blocks=True)
    templates.globals |= {"count": count, "address": html.address, "hit_address": html.hit_address}
    templates.filters |= {
        "shorten": shorten,
        "minute": clock.local_minute,
        "day": clock.local_day,
        "marked": html.marked,
        "with_code": html.with_code,
        "diff": diff.as_html,
    }
    return templates
