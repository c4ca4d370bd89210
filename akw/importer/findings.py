"""What a person's history holds, for the screen that ends an import."""

import re
from dataclasses import dataclass

from akw.importer.first_search import FirstSearch, suggest
from akw.known_errors.list import KnownError, list_errors
from akw.lessons import clarity
from akw.review import inbox, lesson_page, rewording
from akw.review.inbox_item import Item
from akw.workspace import Workspace

_SHOWN = 3
_READ = 20
_TITLE_LETTERS = 40


@dataclass(frozen=True)
class Said:
    """A lesson that waits in the inbox."""

    claim: str
    sessions: int


@dataclass(frozen=True)
class Findings:
    projects: dict[str, int]
    """The number of sessions in each, the largest first."""
    errors: list[KnownError]
    said: list[Said]
    search: FirstSearch | None
    waiting: int
    """How many items `akw review` has."""


def gather(space: Workspace) -> Findings:
    """The few findings that are most worth a look. They are taken from the head of the inbox, where it has any."""
    earlier_remarks = len(space.remarks)
    waiting = inbox.items(space)
    said = _said(space, waiting[: inbox.SHOWN]) or _said(space, waiting)
    found = Findings(_sessions_by_project(space), _errors(space, waiting), said, suggest(space), len(waiting))
    del space.remarks[earlier_remarks:]  # They are about lists and searches that nobody asked for.
    return found


def _sessions_by_project(space: Workspace) -> dict[str, int]:
    query = """
        SELECT name, count(DISTINCT group_id) AS sessions FROM segments JOIN projects ON projects.id = project_id
        GROUP BY name ORDER BY sessions DESC, name
    """
    return dict(space.reader.execute(query).fetchall())


def _said(space: Workspace, waiting: list[Item]) -> list[Said]:
    """The lessons that were said most often. Among equals, the clearest go first."""
    lessons = [item for item in waiting if item.kind == lesson_page.KIND][:_READ]
    said = [Said(rewording.claim_of(space.vault.read(item.path)), item.seen) for item in lessons]
    said.sort(key=lambda each: (each.sessions, clarity.of(each.claim)), reverse=True)
    return said[:_SHOWN]


def _errors(space: Workspace, waiting: list[Item]) -> list[KnownError]:
    """The errors that wait as pitfalls. If none does, those that recur at all."""
    recurring = list_errors(space, all_projects=True, limit=_READ)
    titles = {(item.project, _letters(item.title)) for item in waiting}
    queued = [error for error in recurring if (error.project, _letters(error.lines[0])) in titles]
    return (queued or [error for error in recurring if not error.approved_page])[:_SHOWN]


def _letters(line: str) -> str:
    """The start of an error's line, without the marks that a page's title loses."""
    return re.sub(r"[\W_]", "", line)[:_TITLE_LETTERS]
