"""The pages that `akw group start --json` hands to a harness."""

import time
from dataclasses import dataclass

from akw import skills
from akw.base.text import Budget, clip
from akw.briefing import contents
from akw.current_project import project_named
from akw.journal import projects
from akw.markdown.page import Unreadable
from akw.search import trust
from akw.search.search import SearchFilter, search_pages
from akw.workspace import Workspace

MAX_PAGES = 8
MAX_BYTES = 9_000

_MAX_PAGE_BYTES = 3_000
_MAX_GUIDANCE = MAX_PAGES - 2  # This leaves room for skills.
_MAX_SKILLS = 3
_MAX_MENTIONS = 5
_READING_TIME = 2  # Seconds.


@dataclass(frozen=True)
class Recommended:
    path: str
    content: str


def recommended(space: Workspace, project_id: str | None) -> list[Recommended]:
    """The project's guidance, then the skills that match its tags, then the knowledge that mentions it."""
    project = projects.named(space.reader, project_id or "")
    if project is None:
        return []
    scope = project_named(space, project.id)
    material = contents.gather(space, scope, unsaved={}, deadline=time.monotonic() + _READING_TIME)
    paths = [entry.path for entry in material.guidance[:_MAX_GUIDANCE]]
    paths += [hit.path for hit in skills.matching(space, skills.SKILL, " ".join(project.tags), limit=_MAX_SKILLS)]
    paths += _pages_that_mention(space, [project.name, *project.tags])

    budget = Budget(MAX_BYTES)
    chosen = []
    for path in list(dict.fromkeys(paths))[:MAX_PAGES]:
        try:
            content = clip(material.read(path).text, _MAX_PAGE_BYTES)
        except (FileNotFoundError, Unreadable):
            continue
        if budget.take(path + content):
            chosen.append(Recommended(path, content))
    return chosen


def _pages_that_mention(space: Workspace, words: list[str]) -> list[str]:
    """The paths of knowledge pages that match these words and belong to no project."""
    hits = search_pages(space, " ".join(words), SearchFilter(["knowledge"]), limit=_MAX_MENTIONS, keyword=True)
    return [hit.path for hit in hits if not hit.project and hit.trust == trust.CURATED]
