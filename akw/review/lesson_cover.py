"""Finding the page that already covers a lesson: a curated page, or a proposal, whether waiting or decided.

It does without the search index, which a briefing has no time to open.
"""

import contextlib
import itertools
import os
import re
import sqlite3
from functools import cached_property

from akw.base import clock
from akw.base.text import clean
from akw.current_project import Scope
from akw.index.entry import entry_of, is_promoted_session
from akw.lessons.answers import Answers
from akw.markdown import syntax
from akw.markdown.page import Page, load_texts, parse_page
from akw.pages import merged
from akw.review import claims, contradiction, lesson_page, proposal_page, said_again, statements
from akw.review.paragraphs import QUOTES_THE_USER, Paragraph, Paragraphs
from akw.review.said_again import Joined
from akw.vault import filenames, found_page, tiers
from akw.vault.scan import PAGE_ENDINGS, Scan

_FOLDERS = tuple(f"{folder}/" for folder in (tiers.KNOWLEDGE, tiers.REJECTIONS, tiers.MERGED, tiers.PROPOSALS))
_PARAGRAPHS_COMPARED = 12
_PAGES_COMPARED = 6
_MANY_PAGES = 500
_MANY_BYTES = 2_000_000
_PAGES_MEASURED = 50
_STATEMENTS_COMPARED = 60
_SHORT_PAGE_PARAGRAPHS = 2  # A title and a claim.


class Covers:
    """The pages that may cover a lesson. Answers are kept until one of those pages changes."""

    def __init__(self, root: str, scanned: Scan, cache: sqlite3.Connection) -> None:
        self._root = root
        stamps = {path: stamp for path, stamp in scanned.stamps.items() if _may_cover(path)}
        self._stamps = stamps
        self._paths = sorted(stamps)
        self.answers = Answers(cache, root, stamps)
        self._pages: dict[str, Page] = {}

    @property
    def are_many(self) -> bool:
        """Whether looking through them for one project's lessons takes a good part of a second."""
        if len(self._paths) <= _MANY_PAGES:
            return False
        step = len(self._paths) // _PAGES_MEASURED
        measured = 0
        for path in self._paths[::step]:
            with contextlib.suppress(OSError):
                measured += os.path.getsize(os.path.join(self._root, path))
        return measured * step > _MANY_BYTES

    def changed_since(self, earlier: "Covers") -> set[str]:
        """The paths of the pages that were added, changed or removed."""
        return {path for path, _ in self._stamps.items() ^ earlier._stamps.items()}

    def path_for(self, project: Scope, lesson: Joined) -> str:
        """The path of the page that covers a lesson, or "". One that is decided comes before one that waits."""
        path = self.answers.recalled(project, lesson.keys)
        if path is None:
            path = min(self._covering(project, lesson), key=is_waiting, default="")
            self.answers.note(project, lesson.keys, path)
        return path

    def path_against(self, project: Scope, lesson: Joined) -> str:
        """The path of a curated page that a lesson may take back, or "". What was said before the page does not."""
        if not self._has_curated:
            return ""
        question = ("against", lesson.keys, lesson.sessions)
        path = self.answers.recalled(project, question)
        if path is None:
            pages = (self._page(path) for path in self._curated_near(project, lesson))
            path = next((page.path for page in pages if _holds_in(page, project) and _is_taken_back(page, lesson)), "")
            self.answers.note(project, question, path)
        return path

    def _curated_near(self, project: Scope, lesson: Joined) -> list[str]:
        """The curated pages that were made from a lesson, then those that share most words with it."""
        core = lesson.best["core"]
        near = [paragraph.path for paragraph, _ in self._near(project, core, len(said_again.starts_of(core)) / 3)]
        known = [path for each in found_page.ids_for(lesson.keys) for path in self._with_id.get(each, ())]
        return list(itertools.islice(filter(tiers.is_curated, dict.fromkeys(known + near)), _PAGES_COMPARED))

    def _covering(self, project: Scope, lesson: Joined) -> list[str]:
        known = [path for each in found_page.ids_for(lesson.keys) for path in self._with_id.get(each, ())]
        found = [path for path in known if _holds_in(self._page(path), project)]
        for path in self._saying(project, lesson.best["core"], lesson.best["claim"]):
            page = self._page(path)
            is_queued = is_waiting(path) and lesson_page.is_a_lesson(page)
            if not is_queued and _holds_in(page, project) and _is_in_force(page):
                found.insert(0, path)
        return found

    def _saying(self, project: Scope, core: str, claim: str) -> list[str]:
        """The pages that make the claim. A sentence far down a page must say all of it."""
        starts = said_again.starts_of(core)
        least = min(len(starts) / 2, len(claims.read(core).denied) or len(starts))
        near = sorted(self._near(project, core, least), key=lambda pair: (-pair[1], len(pair[0].text)))
        found = []
        for (path, number, paragraph), _ in near[:_PARAGRAPHS_COMPARED]:
            if self._is_anothers(path, paragraph, project):
                continue
            if paragraph.startswith(QUOTES_THE_USER):
                found += [path] if self._is_made_from(path, paragraph, core) else []
                continue
            whole = syntax.readable(" ".join(paragraph.lstrip("#-* ").split()))
            sentences = re.split(r"(?<=[.!?])\s+", whole)
            if number < _SHORT_PAGE_PARAGRAPHS:
                pairs = itertools.product({core, claim}, {whole, sentences[0].partition(" because ")[0]})
                if any(said_again.are_one(*pair) for pair in pairs):
                    found.append(path)
                    continue
            if any(claims.says_all_of(sentence, core) for sentence in sentences):
                found.append(path)
        return found

    def _is_anothers(self, path: str, paragraph: str, project: Scope) -> bool:
        """Whether a paragraph was merged into a page of no project from another project."""
        if not tiers.is_curated(path) or path not in self._merged:
            return False
        page = self._page(path)
        given = merged.without_others(page, self._merged[path], lambda draft: _holds_in(draft, project))
        return paragraph.strip() in page.body and paragraph.strip() not in given.body

    def _is_made_from(self, path: str, quotation: str, core: str) -> bool:
        """Whether a page puts the lesson in other words, and quotes it. A rejected one may have got it wrong."""
        if path.startswith(tiers.REJECTIONS):
            return False
        quoted = syntax.unescape(quotation.partition("\n> ")[2])
        if " ".join(core.split()) not in quoted and claims.compare(core, quoted) != claims.SAME:
            return False
        claim = proposal_page.claim_of(self._page(path))
        return bool(said_again.starts_of(claim) & said_again.starts_of(core)) and not claims.are_opposed(claim, core)

    def _near(self, project: Scope, core: str, at_least: float) -> list[tuple[Paragraph, int]]:
        """The paragraphs that share words with a lesson, without those that are known to be another project's."""
        sharing = self._paragraphs.sharing(said_again.starts_of(core), at_least)
        return [(paragraph, count) for paragraph, count in sharing if self.answers.may_hold(project, paragraph.path)]

    @cached_property
    def _has_curated(self) -> bool:
        return any(map(tiers.is_curated, self._paths))

    @cached_property
    def _merged(self) -> dict[str, list[merged.Merged]]:
        return merged.by_page(self._root, self._paths)

    @cached_property
    def _texts(self) -> dict[str, str]:
        paths = (path for path in self._paths if not (filenames.is_conflict_copy(path) or is_promoted_session(path)))
        return dict(load_texts(self._root, paths))

    @cached_property
    def _with_id(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, text in self._texts.items():
            for each in re.findall(found_page.ID, text) if found_page.IDS in text else ():
                found.setdefault(each, []).append(path)
        return found

    @cached_property
    def _paragraphs(self) -> Paragraphs:
        return Paragraphs(self._texts)

    def _page(self, path: str) -> Page:
        if path not in self._pages:
            self._pages[path] = parse_page(path, self._texts[path])
        return self._pages[path]


def is_waiting(path: str) -> bool:
    return path.startswith(f"{tiers.PROPOSALS}/")


def _may_cover(path: str) -> bool:
    return path.startswith(_FOLDERS) and path.endswith(PAGE_ENDINGS) and clean(path) == path


def _holds_in(page: Page, project: Scope) -> bool:
    names = [*page.get_list("project_id"), *page.get_list("project")]
    return not names or project.holds(*(names[:1] if project.id and page.get("project_id") else names))


def _is_since(time: str, page: Page) -> bool:
    return clock.local_day(time) >= (page.date or "")


def _is_taken_back(page: Page, lesson: Joined) -> bool:
    counted = page.get_list("sessions")
    since = [row for row in lesson.times if row["session_id"] not in counted and _is_since(row["time"], page)]
    is_made_from_it = not set(found_page.ids_for(lesson.keys)).isdisjoint(page.get_list(found_page.IDS))
    if not _is_since(lesson.last_said, page) or (is_made_from_it and not since):
        return False
    core = lesson.best["core"]
    starts = said_again.starts_of(core)
    first = (each.text for each in itertools.islice(statements.of_page(page), _STATEMENTS_COMPARED))
    near = (text for text in first if any(start in text.lower() for start in starts))
    claim = proposal_page.claim_of(page)
    if said_again.are_one(core, claim):
        return False
    # A page that was made from the lesson may only add an exception to it.
    is_opposed = not is_made_from_it and said_again.takes_back(core, claim)
    return (is_opposed or any(contradiction.contradict(core, text) for text in near)) and _is_in_force(page)


def _is_in_force(page: Page) -> bool:
    from akw.search import trust

    entry = entry_of(page, 0)
    return not (entry.superseded_by or trust.is_expired(entry))
