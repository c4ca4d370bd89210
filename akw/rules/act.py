"""What rules do in a session: before a tool call, after it, and on a prompt.

Most calls match nothing. So the journal, and all else that only a match needs, is loaded once there is one.
"""

from __future__ import annotations

import os
import sqlite3

from akw.hosts.tool_use import ToolUse
from akw.rules import cache
from akw.rules.match import Subject
from akw.rules.messages import MAX_PAGES, Rule, announcement, citation, note, notice, refusal
from akw.rules.session import Session, is_current
from akw.rules.triggers import BLOCK, NOTE, PAUSE
from akw.vault import scan


class Said:
    """Text for the model, and a notice for the person."""

    def __init__(self, parts: list[str], notice: str = "") -> None:
        self.context = "\n".join(parts)
        self.notice = notice


class _Found:
    """The rules that a call matches, and the pages that cite its files."""

    def __init__(self, rules: list[Rule], citing: list[sqlite3.Row]) -> None:
        self.rules = rules
        self.citing = citing
        self.pages = [rule.page for rule in rules] + citing


def before(session: Session, use: ToolUse) -> str:
    """Why this call is refused, or "". A rule that a sync brought does not refuse until it has been announced."""
    rules = _find(session, use, is_done=False).rules
    if not rules:
        return ""
    from akw.journal import firings

    db = session.journal()
    unannounced = firings.unannounced(db, [rule.path for rule in rules])
    rules = [rule for rule in rules if rule.path not in unannounced]
    blocking = [rule for rule in rules if rule.action == BLOCK]
    if blocking:
        _count(session, blocking, BLOCK)
        return refusal(blocking)
    pausing = [rule for rule in rules if not firings.has_fired(db, rule.path, PAUSE, session.listener)]
    if not pausing:
        return ""
    from akw.journal.database import transaction

    with transaction(db):  # If this fails, the call goes ahead. Otherwise every retry would be refused.
        for rule in pausing:
            firings.add(db, rule.path, PAUSE, session.listener)
    return refusal(pausing)


def after(session: Session, use: ToolUse) -> Said:
    """The notes for a call that has run, with the pages on files that it is the first to use."""
    found = _find(session, use, is_done=True)
    if not found.pages:
        return Said([])
    from akw.journal import firings

    db = session.journal()
    # A rule that should have refused the call, and could not, still has its say. One that paused it has had that.
    noting = [
        rule
        for rule in found.rules
        if rule.action != PAUSE or not firings.has_fired(db, rule.path, PAUSE, session.listener)
    ]
    _count(session, noting, NOTE)
    noted = {rule.path for rule in noting}
    citing = [page for page in _not_yet_shown(session, found.citing) if page["path"] not in noted]
    unannounced = firings.unannounced(db, [rule.path for rule in found.rules])
    new = _announce(session, [rule for rule in found.rules if rule.path in unannounced])
    parts = [note(noting)] if noting else []
    parts += [citation(citing)] if citing else []
    parts += [announcement(new)] if new else []
    return Said(parts, notice(new) if new else "")


def on_prompt(session: Session, *, thorough: bool = True, scanned: scan.Scan | None = None) -> Said:
    """Take in every edit to the curated pages, and announce the rules that a sync has brought to this project.

    A caller that knows the cache to be current need not be `thorough`. One that has just `scanned` the vault spares
    it a second walk.
    """
    if not os.path.isdir(session.locations.vault):
        return Said([])
    from akw.journal import firings

    opened = cache.current(session.locations, thorough=thorough, scanned=scanned)
    try:
        refusing = {path: triggers for path, triggers in cache.rules(opened).items() if triggers.action != NOTE}
        paths = firings.unannounced(session.journal(), list(refusing)) if refusing else []
        arrived = [Rule(cache.page(opened, path), refusing[path]) for path in paths]
    finally:
        opened.close()
    new = _announce(session, [rule for rule in arrived if session.is_under(rule.page)])
    return Said([announcement(new)], notice(new)) if new else Said([])


def _find(session: Session, use: ToolUse, *, is_done: bool) -> _Found:
    """What bears on a call, from the session's project and from any other that the call reaches into."""
    visitors = session.as_visitor(use)
    found = [_find_in_project(each, use, is_done=is_done) for each in (session, *visitors)]
    if use.command and found[0].pages and any(map(session.has_left_for, visitors)):
        del found[0]
    rules = {rule.path: rule for each in found for rule in each.rules}
    citing = {page["path"]: page for each in found for page in each.citing}
    return _Found(list(rules.values()), list(citing.values()))


def _find_in_project(session: Session, use: ToolUse, *, is_done: bool) -> _Found:
    """No page acts in a wording that it has since lost."""
    root = session.locations.vault
    if not os.path.isdir(root):
        return _Found([], [])
    subject = Subject(use, session.folder)
    found = _find_in_any_project(session, subject, is_done=is_done, thorough=False)
    if any(scan.stamp_of(root, page["path"]) != page["stamp"] for page in found.pages):
        found = _find_in_any_project(session, subject, is_done=is_done, thorough=True)
    if not found.pages or session.is_opted_out():
        return _Found([], [])
    from akw.vault.exclusions import Exclusions  # Most calls match no page.

    excluded = Exclusions(root).among([page["path"] for page in found.pages])
    rules = [rule for rule in found.rules if rule.path not in excluded and session.is_under(rule.page)]
    citing = [page for page in found.citing if page["path"] not in excluded and _cites_this_project(session, page)]
    return _Found(rules, citing)


def _find_in_any_project(session: Session, subject: Subject, *, is_done: bool, thorough: bool) -> _Found:
    opened = cache.current(session.locations, thorough=thorough)
    try:
        rules = []
        for path, triggers in cache.likely_rules(opened, subject.text_for).items():
            if (is_done or triggers.action != NOTE) and subject.matches(triggers):
                page = cache.page(opened, path)
                if page["is_global"] or subject.matches(triggers, is_global=False):
                    rules.append(Rule(page, triggers))
        citing = cache.citing(opened, subject.files()) if is_done and cache.has_citations(opened) else {}
        return _Found(rules, [cache.page(opened, path) for path in citing])
    finally:
        opened.close()


def _cites_this_project(session: Session, page: sqlite3.Row) -> bool:
    """A global page cites the files of the project that it came from, if it names one."""
    is_about_all = page["is_global"] and page["projects"] == "[]"
    return is_current(page) and (is_about_all or session.owns(page))


def _not_yet_shown(session: Session, pages: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """As many of these pages as one message holds, of those that are new to the listener. They now count as shown."""
    from akw.journal import firings
    from akw.journal.database import transaction

    db = session.journal()
    new = [page for page in pages if not firings.has_fired(db, page["path"], firings.CITED, session.listener)]
    if not new:
        return []
    with transaction(db):  # Calls run side by side, and only one of them is the first.
        return [page for page in new[:MAX_PAGES] if firings.add(db, page["path"], firings.CITED, session.listener)]


def _announce(session: Session, rules: list[Rule]) -> list[Rule]:
    if rules:
        from akw.journal import firings

        firings.mark_announced(session.journal(), [rule.path for rule in rules])
    return rules


def _count(session: Session, rules: list[Rule], action: str) -> None:
    """Count these firings. A rule matters more than its count, so a busy journal is passed over."""
    if not rules:
        return
    from akw.journal import database, firings

    db = session.journal()
    try:
        with database.transaction(db):
            for rule in rules:
                firings.add(db, rule.path, action, session.listener)
    except sqlite3.OperationalError as error:
        if not database.is_busy(error):
            raise
