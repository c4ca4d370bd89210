"""Looking through pages for one that makes a lesson's claim, or that the lesson takes back."""

import itertools
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from akw.base import clock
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

_PARAGRAPHS_COMPARED = 12
_PAGES_COMPARED = 6
_STATEMENTS_COMPARED = 60
_SHORT_PAGE_PARAGRAPHS = 2  # A title and a claim.


class CoverSearch:
    """A search of the pages at `paths`, which are some or all of `every_path`."""

    def __init__(self, root: str, paths: Collection[str], every_path: list[str], answers: Answers) -> None:
        self._root = root
        self._paths = sorted(paths)
        self._every_path = every_path
        self._answers = answers
        self._pages: dict[str, Page] = {}

    def taken_back(self, project: Scope, lesson: Joined) -> str:
        """The path of a curated page that a lesson may take back, or ""."""
        pages = (self._page(path) for path in self._curated_near(project, lesson))
        return next((page.path for page in pages if _holds_in(page, project) and _is_taken_back(page, lesson)), "")

    def _curated_near(self, project: Scope, lesson: Joined) -> list[str]:
        """The curated pages that were made from a lesson, then those that share most words with it."""
        core = lesson.best["core"]
        near = self._near(project, core, len(said_again.starts_of(core)) / 3)
        known = [path for each in found_page.ids_for(lesson.keys) for path in self._with_id.get(each, ())]
        found: dict[str, None] = {}
        for path in filter(tiers.is_curated, itertools.chain(known, (each.path for group in near for each in group))):
            found[path] = None
            if len(found) == _PAGES_COMPARED:
                break
        return list(found)

    def covering(self, project: Scope, lesson: Joined) -> list[str]:
        """The paths of the pages that make a lesson's claim, or were made from it."""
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
        groups = (sorted(group, key=lambda each: len(each.text)) for group in self._near(project, core, least))
        found = []
        for path, number, paragraph in itertools.islice(itertools.chain.from_iterable(groups), _PARAGRAPHS_COMPARED):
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

    def _near(self, project: Scope, core: str, at_least: float) -> Iterator[list[Paragraph]]:
        """The paragraphs that share words with a lesson, without those that are known to be another project's."""
        for group in self._paragraphs.sharing(said_again.starts_of(core), at_least):
            yield [paragraph for paragraph in group if self._answers.may_hold(project, paragraph.path)]

    @cached_property
    def _merged(self) -> dict[str, list[merged.Merged]]:
        return merged.by_page(self._root, self._every_path)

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
