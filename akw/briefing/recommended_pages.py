"""The pages that `akw group start --json` hands to a harness."""

import time
from dataclasses import dataclass

from akw import skills
from akw.base.text import Budget, byte_size, clip
from akw.briefing import contents
from akw.current_project import project_named
from akw.index.entry import is_promoted_session
from akw.journal import projects
from akw.markdown.page import Unreadable
from akw.search.search import SearchFilter, search_pages
from akw.workspace import Workspace

MAX_PAGES = 8
MAX_BYTES = 9_000
_MAX_PAGE_BYTES = 3_000


@dataclass(frozen=True)
class Recommended:
    path: str
    content: str


def recommended(space: Workspace, project_id: str | None) -> list[Recommended]:
    """The project's guidance, then the skills that match its tags, then the knowledge that mentions it."""
    if (project := projects.named(space.reader, project_id or "")) is None:
        return []
    scope = project_named(space, project.id)
    material = contents.gather(space, scope, unsaved={}, deadline=time.monotonic() + 2)
    paths = [entry.path for entry in material.guidance][: MAX_PAGES - 2]
    paths += [hit.path for hit in skills.matching(space, skills.SKILL, " ".join(project.tags), limit=3)]
    mentions = search_pages(
        space, " ".join([project.name, *project.tags]), SearchFilter(["knowledge"]), limit=5, keyword=True
    )
    paths += [hit.path for hit in mentions if not hit.project and not is_promoted_session(hit.path)]
    budget, chosen = Budget(MAX_BYTES), []
    for path in list(dict.fromkeys(paths))[:MAX_PAGES]:
        try:
            content = clip(material.read(path).text, _MAX_PAGE_BYTES)
        except (FileNotFoundError, Unreadable):
            continue
        if budget.take(content + " " * byte_size(path)):
            chosen.append(Recommended(path, content))
    return chosen
