"""What `akw.open()` returns: the operations of the command line, for Python."""

import os
from collections.abc import Sequence
from typing import Self

from akw.base.locations import Locations
from akw.briefing.session_start import brief
from akw.briefing.text import Briefing
from akw.capture import groups
from akw.hosts.event import PROMPT, REPLY, Entry
from akw.install import init
from akw.journal.edits import Edit
from akw.pages import archive, edit, history
from akw.pages.list import Listed, list_pages
from akw.search.hit import Hit
from akw.search.search import DEFAULT_LIMIT, SearchFilter, search_pages
from akw.vault import tiers
from akw.workspace import Workspace, calling_actor, working_folder


class Memory:
    """One data folder, under the same rules as the commands. Use it from one thread, and close it when done."""

    def __init__(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        *,
        folder: str | os.PathLike[str] | None = None,
        as_curator: bool = False,
    ) -> None:
        locations = Locations(os.fspath(data_dir)) if data_dir else Locations.find()
        here = os.path.abspath(folder) if folder else working_folder()
        self._space = Workspace(locations, actor=calling_actor(locations, here, as_curator=as_curator), folder=here)
        init.bring_up_to_date(self._space)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._space.close()

    @property
    def remarks(self) -> list[str]:
        """Warnings that the commands would print to stderr."""
        return self._space.remarks

    def init(self) -> None:
        init.initialise(self._space)

    def search(
        self, query: str, *, tier: str | None = None, project: str = "", limit: int = DEFAULT_LIMIT
    ) -> list[Hit]:
        return search_pages(self._space, query, SearchFilter(tiers.searched(tier), project=project), limit=limit)

    def context(self) -> Briefing:
        return brief(self._space)

    def pages(self, *, tier: str | None = None) -> list[Listed]:
        return list_pages(self._space, tiers.named(tier) if tier else tiers.ALL)

    def read(self, path: str, *, lines: str | None = None) -> str:
        return edit.read_page(self._space, path, lines).content

    def create(self, path: str, title: str, content: str, *, tags: Sequence[str] = (), summary: str = "") -> str:
        return edit.create_page(self._space, path, title, content, tags=list(tags), summary=summary)

    def update(self, path: str, content: str, *, summary: str = "") -> str:
        return edit.update_page(self._space, path, content, summary=summary)

    def remove(self, path: str, *, reason: str = "") -> None:
        edit.remove_page(self._space, path, reason=reason)

    def archive(self, path: str) -> str:
        """Returns the draft's new path."""
        return archive.archive(self._space, path).target

    def history(self, path: str | None = None, *, limit: int = 20) -> list[Edit]:
        return history.listed(self._space, path, limit)

    def undo(self, path_or_id: str | None = None) -> list[str]:
        """Returns the paths that it changed."""
        return history.undo(self._space, path_or_id).pages

    def start_group(self, group_id: str = "", *, project: str = "", agent: str = "python") -> str:
        return groups.start(self._space, group_id, project=project, agent=agent).group_id

    def record_turn(self, group_id: str, prompt: str, reply: str) -> None:
        groups.record(self._space, [Entry(PROMPT, prompt), Entry(REPLY, reply)], group_id)

    def end_group(self, group_id: str) -> list[str]:
        """Returns the paths of the drafts written."""
        return groups.end(self._space, group_id).drafts
