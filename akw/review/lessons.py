"""A project's undecided lessons: listing them, and queueing the best few for review."""

import contextlib
import json
import math
import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from akw.base import clock
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.capture import excerpts
from akw.capture.catch_up import catch_up
from akw.current_project import Scope, is_in_no_project, project_given, project_here, project_named
from akw.journal import projects
from akw.known_errors import learn
from akw.known_errors.cache import Cache
from akw.lessons import rows
from akw.markdown import escape, links
from akw.redaction.redact import redact
from akw.review import found, lesson_page, proposal_page, said_again
from akw.review.cover_search import is_waiting
from akw.review.found import Finding, Queue
from akw.review.lesson_cover import Covers
from akw.review.lesson_page import Remark
from akw.review.said_again import Joined
from akw.vault import approval, claim_text, found_page, lesson_turn, session_page, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

WAITING = 5
DEFAULT_LIMIT = 20
LABEL = "These are records of what the user once said. Nobody has confirmed that they still hold."

_QUEUED = "queued"
_MAX_KEYS = 20
_LATEST_CHECKED = 50


@dataclass(frozen=True)
class Lesson:
    """Something that the user said which may be meant to last, and that nobody has decided on."""

    quote: str
    """The user's exact words."""
    claim: str
    """The sentences of those that hold the lesson."""
    seen: int
    """In how many sessions it was said."""
    project: str
    session_id: str
    turn: int
    date: str
    path: str
    """The session's page."""
    sessions: list[str]
    proposal: str | None
    """The page on which it waits in the inbox."""
    opposite: str | None
    """Later words of the user's that may say the opposite."""
    contradicts: str | None = None
    """A curated page that it may take back."""
    is_for_review: bool = True
    """False if it is too doubtful to be queued until it is said again."""


def list_lessons(
    space: Workspace, *, project: str = "", all_projects: bool = False, limit: int = DEFAULT_LIMIT
) -> list[Lesson]:
    """The undecided lessons, the best first. A limit of 0 gives all.

    By default they are the caller's project's. In a folder that is no project, they are every project's.
    """
    if project and all_projects:
        raise Invalid("One project and all projects were both asked for.", hint="Give one or the other.")
    if limit < 0:
        raise Invalid("The limit is below 0.", hint="Give 0 for every lesson.")
    if not space.is_initialised:
        return []
    catch_up(space)
    scanned = space.stores.scan()
    with learn.fresh(space, scanned) as opened:
        covers = Covers(space.locations.vault, scanned, opened)
        owners = _owners(space, opened)
        scopes = _chosen(space, owners, project, all_projects)
        chosen = [_Project(space, opened, covers, owners, each) for each in scopes]
        ranked = [(each, lesson) for each in chosen for lesson in each.lessons]
        ranked.sort(key=lambda pair: pair[1].rank, reverse=True)
        open_ones = (each.described(lesson) for each, lesson in ranked if not each.is_decided(lesson))
        listed = list(islice(open_ones, limit or None))
        covers.answers.save()
    return listed


def undecided(
    space: Workspace, project: Scope, scanned: Scan, opened: Cache, *, least_seen: int = 1, limit: int = 0
) -> list[Lesson]:
    """As `list_lessons`, for one project and a cache that `learn.fresh` has opened."""
    covers = Covers(space.locations.vault, scanned, opened)
    own = _Project(space, opened, covers, _owners(space, opened), project)
    often_said = [lesson for lesson in own.lessons if len(lesson.sessions) >= least_seen]
    if not often_said:
        return []
    listed = list(islice((own.described(lesson) for lesson in often_said if not own.is_decided(lesson)), limit or None))
    covers.answers.save()
    return listed


def update(
    space: Workspace, scanned: Scan, opened: Cache, *, first: Scope | None = None, deadline: float = math.inf
) -> found.Update:
    """Bring the waiting lessons of each project up to date.

    The deadline does not hold for the project that is `first`. In a large vault, that is then the only one.
    """
    covers = Covers(space.locations.vault, scanned, opened)
    if first and covers.are_many:
        deadline = 0
    queue = Queue(space, scanned, lesson_page.KIND, room=WAITING)
    owners = _owners(space, opened)
    chosen = sorted(_every_project(space, owners), key=lambda each: each != first)
    done = found.Update()
    left = 0
    queued = []
    with contextlib.suppress(*found.NOT_NOW):
        for name in sorted(covers.answers.project_ids_among(is_waiting)):
            if not any(each.holds(name) for each in chosen):  # Its sessions may have gone.
                chosen.append(project_named(space, name))
        for each in chosen:
            said = ([owner.mark for owner in owners if each.holds(owner.project)], space.settings.ignore)
            if covers.answers.recalled(each, said):
                continue
            if each != first and time.monotonic() > deadline:
                left += 1
                continue
            done.grown += _Project(space, opened, covers, owners, each).offer(queue)
            if not queue.is_outdated:
                covers.answers.note(each, said, _QUEUED)
                queued.append((each, said))
        done.is_complete = not left and not queue.is_outdated
    covers.answers.save()
    if queue.written and deadline == math.inf:
        # The queue's own writes call for no second look, so the next one can be quick.
        now = Covers(space.locations.vault, space.stores.scan(), opened)
        if now.changed_since(covers) <= queue.written:
            for each, said in queued:
                now.answers.note(each, said, _QUEUED)
            now.answers.save()
    return done


class _Owner(NamedTuple):
    """The session pages that name their project in one way."""

    key: tuple[str, str]
    project: str
    mark: int


def _owners(space: Workspace, opened: Cache) -> list[_Owner]:
    return [_Owner(key, _project_of(space, *key), mark) for key, mark in rows.owners(opened).items()]


def _chosen(space: Workspace, owners: list[_Owner], project: str, all_projects: bool) -> list[Scope]:
    if project:
        return [project_given(space, project)]
    if not (all_projects or is_in_no_project(space)):
        here = project_here(space)
        if here.id or any(here.holds(owner.project) for owner in owners):
            return [here]
    return _every_project(space, owners)


def _every_project(space: Workspace, owners: list[_Owner]) -> list[Scope]:
    every = [project_named(space, owner.project) for owner in owners]
    return list({each.id or each.name.lower(): each for each in every if each.name}.values())


def _project_of(space: Workspace, project_id: str, names_as_json: str) -> str:
    """The id of a page's project if this machine knows it, since another may have the same name. Else its name."""
    if project_id and projects.named(space.reader, project_id):
        return project_id
    return next(iter(json.loads(names_as_json)), "")


class _Project:
    """The lessons of one project."""

    def __init__(self, space: Workspace, opened: Cache, covers: Covers, owners: list[_Owner], project: Scope) -> None:
        self._space = space
        self._covers = covers
        self._project = project
        own = [owner.key for owner in owners if project.holds(owner.project)]
        self._candidates = [] if found.is_ignored(space, project) else rows.of_owners(opened, own)
        self.lessons = said_again.lessons_among(opened, self._candidates)

    def is_decided(self, lesson: Joined) -> bool:
        path = self._path_for(lesson)
        return bool(path) and not is_waiting(path)

    def _path_for(self, lesson: Joined) -> str:
        return self._covers.path_for(self._project, self._reopened(lesson))

    def _against(self, lesson: Joined) -> str:
        """The curated page that a lesson may take back. To ask for one job takes nothing back."""
        if all(row["is_a_job"] for row in lesson.times):
            return ""
        return self._covers.path_against(self._project, lesson)

    def _reopened(self, lesson: Joined) -> Joined:
        """A lesson that was kept in words that deny it is a new question when it is said again, so it has new keys."""
        against = self._against(lesson)
        if not against or against != self._covers.path_for(self._project, lesson):
            return lesson
        return replace(lesson, keys=[f"{key} again" for key in lesson.keys])

    def described(self, lesson: Joined) -> Lesson:
        best = lesson.best
        opposite = said_again.opposite_of(lesson, self._candidates)
        return Lesson(
            quote=_safe(best["quote"]),
            claim=_safe(best["claim"]),
            seen=len(lesson.sessions),
            project=self._project.name,
            session_id=best["session_id"],
            turn=best["turn"],
            date=clock.local_day(best["time"]),
            path=best["path"],
            sessions=lesson.sessions,
            proposal=self._path_for(lesson) or None,
            opposite=_safe(opposite["claim"]) if opposite else None,
            contradicts=self._against(lesson) or None,
            is_for_review=lesson.is_worth_asking or lesson in self._urgent,
        )

    def offer(self, queue: Queue) -> int:
        """Queue the best that no page covers. Those that are covered, down to there, raise their pages' `seen`."""
        return queue.offer(self._project, self._findings())

    @cached_property
    def _urgent(self) -> list[Joined]:
        """Those that take back a curated page. They are queued first, since agents follow that page meanwhile."""
        latest = sorted(self.lessons, key=lambda lesson: lesson.last_said, reverse=True)[:_LATEST_CHECKED]
        return [lesson for lesson in latest if self._against(lesson)]

    def _findings(self) -> Iterator[Finding]:
        others = (lesson for lesson in self.lessons if lesson.is_worth_asking and lesson not in self._urgent)
        for lesson in chain(self._urgent, others):
            path = self._path_for(lesson)
            if not path or self._join(lesson, path):
                yield self._finding(lesson)

    def _join(self, lesson: Joined, path: str) -> bool:
        """Count a lesson's sessions on the page that covers it. Returns whether that is its own page in the queue."""
        vault = self._space.vault
        if path.startswith(tiers.ARCHIVE) or not vault.exists(path):
            return False
        page = vault.read(path)
        if tiers.is_curated(path) and lesson_turn.is_in(page.text):
            with vault.change("Accepted a lesson", by_rule=True) as change:
                lesson_turn.take_off(vault.root, change, path)
        if is_waiting(path) and lesson_page.is_a_lesson(page) and found_page.is_untouched(page):
            return True
        sessions = list(dict.fromkeys([*page.get_list("sessions"), *lesson.sessions]))
        # A page with no count is a person's own, and so is one that has been decided on as it reads now.
        is_counted = page.get("seen") and page.is_utf8 and not page.fault
        is_held = is_waiting(path) and (approval.decision_of(page) or found_page.is_untouched(page))
        if is_counted and not is_held and len(sessions) > proposal_page.seen_of(page):
            found.count_sessions(self._space, page, sessions)
        return False

    def _finding(self, lesson: Joined) -> Finding:
        best = lesson.best
        claim = " ".join(_safe(best["claim"]).split())
        opposite = said_again.opposite_of(lesson, self._candidates)
        remarks = [
            Remark(lesson_page.BEFORE, _safe(best["before"])),
            Remark(lesson_page.SAID, _safe(best["quote"]), _link(best)),
            Remark(lesson_page.REPLY, _safe(best["reply"])),
        ]
        if opposite:
            remarks.append(Remark(lesson_page.OPPOSITE, _safe(opposite["claim"]), _link(opposite)))
        if against := self._against(lesson):
            remarks.append(Remark(lesson_page.AGAINST, against))
        title = excerpts.topic(claim) or claim
        return Finding(
            keys=self._reopened(lesson).keys[:_MAX_KEYS],
            name=title,
            kind=lesson_page.KIND,
            evidence=proposal_page.USER,
            title=title,
            summary=claim,
            body=f"{escape.line(claim)}\n\n{lesson_page.section([each for each in remarks if each.text])}",
            date=clock.local_day(lesson.last_said),
            sessions=lesson.sessions,
            sources=[_link(best)],
            properties={
                claim_text.HASH: claim_text.hash_of(claim),
                found_page.ALSO_QUOTED: [opposite["session_id"]] if opposite else None,
            },
        )


def _safe(text: str) -> str:
    """A page may have been edited, or written under older rules for secrets."""
    return redact(clean(text))


def _link(row: sqlite3.Row) -> str:
    day = clock.local_day(row["time"])
    return links.to(row["path"], session_page.block_id(row["turn"]), f"turn {row['turn']} of {day}")
