"""What `akw.open()` returns: the operations of the command line, for Python."""

from __future__ import annotations

import functools
import os
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ParamSpec, Self, TypeVar

from akw.base.errors import explain
from akw.base.locations import Locations
from akw.briefing.session_start import brief
from akw.briefing.text import Briefing
from akw.capture import groups
from akw.data_folder import find_locations
from akw.export.run import Export, export
from akw.hosts.event import PROMPT, REPLY, Entry
from akw.install import init
from akw.known_errors.list import KnownError, list_errors
from akw.pages import archive, edit, history
from akw.pages.list import Listed, list_pages
from akw.review.lessons import Lesson, list_lessons
from akw.review.remember import Remembered, Request, remember
from akw.rules.list import Rule, list_rules
from akw.search.hit import Hit
from akw.search.search import DEFAULT_LIMIT, SearchFilter, search_pages
from akw.vault import tiers
from akw.workspace import Workspace, calling_actor, working_folder

if TYPE_CHECKING:
    from akw.journal.edits import Edit

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Recovered:
    """What `Memory.recover` did, in the fields of `akw recover --json`."""

    closed: list[str]
    """The ids of the groups whose segment was closed."""
    drafts: list[str]
    """The paths of the drafts that were written."""
    released: list[str]
    """The ids of the tasks that can be claimed again."""
    dry_run: bool


def _explained(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Raise a failure of the disk or the journal as the `AkwError` that a command would print."""

    @functools.wraps(method)
    def with_explanation(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return method(*arguments, **options)
        except (OSError, sqlite3.Error) as error:
            raise explain(error) from error

    return with_explanation


class Memory:
    """One data folder, under the same rules as the commands. Use it from one thread, and close it when done."""

    def __init__(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        *,
        folder: str | os.PathLike[str] | None = None,
        as_curator: bool = False,
    ) -> None:
        locations = Locations(os.fspath(data_dir)) if data_dir else find_locations()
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

    @_explained
    def init(self) -> None:
        """Make the data folder and the starter vault. It is safe to repeat."""
        init.initialise(self._space)

    @_explained
    def search(
        self, query: str, *, tier: str | None = None, project: str = "", limit: int = DEFAULT_LIMIT
    ) -> list[Hit]:
        """Search knowledge, drafts and past sessions. A limit of 0 gives every hit."""
        return search_pages(self._space, query, SearchFilter(tiers.searched(tier), project=project), limit=limit)

    @_explained
    def errors(
        self, words: str = "", *, project: str = "", all_projects: bool = False, limit: int = 10
    ) -> list[KnownError]:
        """List the errors that recur, or those that match some words or a pasted error. A limit of 0 gives all."""
        return list_errors(self._space, words, project=project, all_projects=all_projects, limit=limit)

    @_explained
    def lessons(self, *, project: str = "", all_projects: bool = False, limit: int = 20) -> list[Lesson]:
        """List what the user said that may be meant to last, and is undecided. A limit of 0 gives all."""
        return list_lessons(self._space, project=project, all_projects=all_projects, limit=limit)

    @_explained
    def rules(self, *, project: str = "", all_projects: bool = False) -> list[Rule]:
        """List the curated pages that act on tool calls, with how often each has."""
        return list_rules(self._space, project=project, all_projects=all_projects)

    @_explained
    def context(self) -> Briefing:
        """The briefing that a session in this folder gets."""
        return brief(self._space)

    @_explained
    def export(self, *, to: str | None = None, skills: str | None = None, check: bool = False) -> Export:
        """Write the project's guidance into a block of AGENTS.md. With `check`, only say what is out of date."""
        return export(self._space, to=to, skills=skills, check=check)

    @_explained
    def pages(self, *, tier: str | None = None) -> list[Listed]:
        """List the pages, by path."""
        return list_pages(self._space, tiers.named(tier) if tier else tiers.ALL)

    @_explained
    def read(self, path: str, *, lines: str | None = None) -> str:
        """The text of a page, or of the part that `PATH#heading`, `PATH#^turn-3` or lines such as "10-40" name."""
        return edit.read_page(self._space, path, lines).content

    @_explained
    def create(self, path: str, title: str, content: str, *, tags: Sequence[str] = (), summary: str = "") -> str:
        """Create a draft, and return its path."""
        return edit.create_page(self._space, path, title, content, tags=list(tags), summary=summary)

    @_explained
    def remember(
        self,
        text: str,
        *,
        title: str = "",
        kind: str = "",
        project: str = "",
        is_global: bool = False,
        personal: bool = False,
        when_command: str | Sequence[str] = (),
        when_path: str | Sequence[str] = (),
        when_text: str | Sequence[str] = (),
        action: str | None = None,
    ) -> Remembered:
        """Make one claim a curated page, or with triggers a rule. An agent's becomes a proposal, as `outcome` tells."""
        request = Request(
            text,
            title,
            kind,
            project,
            is_global,
            personal,
            when_command=when_command,
            when_path=when_path,
            when_text=when_text,
            action=action,
        )
        return remember(self._space, request)

    @_explained
    def update(self, path: str, content: str, *, summary: str = "") -> str:
        """Replace a whole page, and return its path. Only the curator may."""
        return edit.update_page(self._space, path, content, summary=summary)

    @_explained
    def remove(self, path: str, *, reason: str = "") -> None:
        """Delete a curated page; a preference is archived instead. Only the curator may."""
        edit.remove_page(self._space, path, reason=reason)

    @_explained
    def archive(self, path: str) -> str:
        """Move a session draft to the archive, and return its new path. Only the curator may."""
        return archive.archive(self._space, path).target

    @_explained
    def history(self, path: str | None = None, *, limit: int = 20) -> list[Edit]:
        """List the changes made through akw, newest first."""
        return [*history.listed(self._space, path, limit)]

    @_explained
    def undo(self, path_or_id: str | None = None) -> list[str]:
        """Undo a change, by default the latest, and return the paths that it touched. Only the curator may."""
        return history.undo(self._space, path_or_id).pages

    @_explained
    def start_group(self, group_id: str = "", *, project: str = "", agent: str = "python") -> str:
        """Start a group, or a new segment of one, and return the group's id."""
        return groups.start(self._space, group_id, project=project, agent=agent).group_id

    @_explained
    def record_turn(self, group_id: str, prompt: str, reply: str) -> None:
        """Store a prompt and its reply."""
        groups.record(self._space, [Entry(PROMPT, prompt), Entry(REPLY, reply)], group_id)

    @_explained
    def summarise_group(self, group_id: str, content: str) -> bool:
        """Store the summary that heads the segment's draft. Returns False if the session is not being recorded."""
        return groups.summarise(self._space, content, group_id) is not None

    @_explained
    def end_group(self, group_id: str) -> list[str]:
        """End the group's open segment, and return the paths of the drafts that were written."""
        return groups.end(self._space, group_id).drafts

    @_explained
    def recover(self, *, idle_minutes: int | None = None, dry_run: bool = False) -> Recovered:
        """Close the segments of sessions that died, write their drafts, and release their tasks.

        With `idle_minutes`, any segment that has been silent for that long is closed too.
        """
        from akw.recover import recover

        done = recover(self._space, idle_minutes=idle_minutes, dry_run=dry_run)
        released = [task.id for task in done.released]
        return Recovered(closed=done.closed, drafts=done.drafts, released=released, dry_run=dry_run)
