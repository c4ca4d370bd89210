"""Bringing the cache of errors up to date with the vault's pages, by difference."""

import contextlib
import dataclasses
import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator

from akw.base import files
from akw.base.text import clean
from akw.capture import wording
from akw.index.entry import Entry, entry_of, is_promoted_session
from akw.journal.database import transaction
from akw.known_errors import cache
from akw.known_errors.cache import Cache
from akw.markdown import syntax
from akw.markdown.page import Page, Unreadable, page_from_bytes, read_page_bytes
from akw.shell import error_lines, jobs, signature
from akw.vault import episodes, filenames, quotations, session_page, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

_WAIT = 0.3
_BATCH = 100
_GIST_CHARS = 220
_MAX_QUOTED = 50  # Lines of one curated page.
_MIN_QUOTED_WORDS = 3
_MAX_CHECK_CHARS = 100
_LONG_AGO = "0001-01-01"
_SESSION_SIGNS = (session_page.ERROR_MARK.encode(), b"> ```sh")
_CURATED_SIGNS = re.compile(rb"(?i)err|fail|fatal|exception|not found|cannot|could not|denied|no such|refused")


@contextlib.contextmanager
def fresh(space: Workspace, scanned: Scan | None = None, *, deadline: float | None = None) -> Iterator[Cache]:
    """The cache, with the newest pages read first until the deadline. Where it cannot be written, it is in memory."""
    scanned = scanned or space.stores.scan()
    path = cache.path_of(space.locations)
    try:
        opened = _updated(space, path, scanned, deadline)
    except (sqlite3.OperationalError, OSError):  # It is busy, or the folder is read-only.
        opened = _updated(space, ":memory:", scanned, deadline)
    except sqlite3.DatabaseError:
        files.remove(path)
        opened = _updated(space, path, scanned, deadline)
    with contextlib.closing(opened):
        yield opened


def update(space: Workspace, *, deadline: float | None = None) -> None:
    """Bring the cache up to date, so that hooks know of pages that have just been written."""
    if space.is_initialised:
        with fresh(space, deadline=deadline):
            pass


def _updated(space: Workspace, path: str, scanned: Scan, deadline: float | None) -> Cache:
    if path != ":memory:":
        space.locations.make(space.locations.index)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    opened = cache.connect(path, wait=_WAIT)
    try:
        cache.prepare(opened)
        _catch_up(opened, space.locations.vault, scanned, deadline)
    except BaseException:
        opened.close()
        raise
    return opened


def _catch_up(opened: Cache, root: str, scanned: Scan, deadline: float | None) -> None:
    known = dict(opened.execute("SELECT path, stamp FROM pages").fetchall())
    if outdated := [(path,) for path, stamp in known.items() if scanned.stamps.get(path) != stamp]:
        with transaction(opened):
            opened.executemany("DELETE FROM pages WHERE path = ?", outdated)
    due = [path for path, stamp in scanned.stamps.items() if known.get(path) != stamp and _is_read(path)]
    due.sort(
        key=lambda path: (tiers.is_curated(path), path.rpartition("/")[2]), reverse=True
    )  # Names start with a day.
    for start in range(0, len(due), _BATCH):
        with transaction(opened):
            for path in due[start : start + _BATCH]:
                if deadline is not None and time.monotonic() > deadline:
                    return
                _add(opened, root, path, scanned.stamps[path])


def _is_read(path: str) -> bool:
    is_wanted = tiers.tier_of(path) in (*tiers.SESSION_TIERS, *tiers.CURATED)
    return is_wanted and not filenames.is_conflict_copy(path) and clean(path) == path


def _add(opened: Cache, root: str, path: str, stamp: int) -> None:
    page = _page_worth_parsing(root, path)
    entry = entry_of(page, 0) if page else Entry(path, "")
    is_curated = page is not None and not entry.session_id and tiers.is_curated(path) and not is_promoted_session(path)
    values = (
        *(path, stamp, entry.session_id, entry.project_id.lower(), json.dumps(entry.projects), entry.time),
        _LONG_AGO if entry.superseded_by else entry.expires,
        wording.gist(entry.summary or entry.title, _GIST_CHARS) if is_curated else "",
    )
    page_id = opened.execute("INSERT OR REPLACE INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    if page and is_curated:
        opened.executemany("INSERT INTO quoted VALUES (?, ?, ?)", [(page_id, *row) for row in _quoted(page)])
    elif page and session_page.is_captured(page):
        opened.executemany("INSERT INTO met VALUES (?, ?, ?, ?)", [(page_id, *row) for row in _met(page)])
        opened.executemany("INSERT INTO checks VALUES (?, ?, ?, ?)", [(page_id, *row) for row in _checks(page)])


def _page_worth_parsing(root: str, path: str) -> Page | None:
    try:
        data = read_page_bytes(root, path)
        text = files.decode(data).text.encode(errors="replace")
        is_worth_it = any(sign in text for sign in _SESSION_SIGNS)
        is_worth_it = is_worth_it or (tiers.is_curated(path) and _CURATED_SIGNS.search(text) is not None)
        return page_from_bytes(path, data) if is_worth_it else None
    except (Unreadable, FileNotFoundError):
        return None


def _met(page: Page) -> Iterator[tuple[str, int, str]]:
    for episode in episodes.of_page(page):
        as_json = json.dumps(dataclasses.asdict(episode))
        for place, line in enumerate(episode.lines[: error_lines.MAX_LINES]):
            if known_as := signature.of(clean(line)):
                yield known_as, place, as_json


def _quoted(page: Page) -> list[tuple[str, str]]:
    """The lines and the quotations on a curated page that read as errors."""
    found = {}
    for line, is_code in syntax.lines_with_code([page.title, *quotations.as_said(page.body.split("\n"))]):
        line = clean(line[:1_000]).strip("> ")
        spans = [] if is_code else re.findall(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”", line)
        for text in [line if is_code else syntax.readable(line), *map("".join, spans)]:
            words = signature.words_of(text)
            if len(words) >= _MIN_QUOTED_WORDS and error_lines.is_error_line(text) and signature.of(text):
                found[f" {' '.join(words)} "] = signature.of(text)
    return [(known_as, words) for words, known_as in found.items()][:_MAX_QUOTED]


def _checks(page: Page) -> list[tuple[str, str, bool]]:
    """The commands on a page that do nothing but run all the tests, the lint or the build."""
    found: dict[tuple[str, str], bool] = {}
    for line in dict.fromkeys(session_page.commands(page)):
        bare = re.sub(session_page.COMMAND_END, "", line)
        if len(bare) > 2 * _MAX_CHECK_CHARS or not jobs.may_be_a_check(bare):
            continue
        command = re.sub(r"^cd (?:/|~)\S+ && ", "", jobs.shown(bare))
        for part in command.split(" && ") if not command.startswith("cd ") else [command]:
            its_jobs = jobs.of(part)
            is_whole = len(its_jobs) == 1 and its_jobs[0].check and its_jobs[0].is_whole and "|" not in part
            if is_whole and len(part) <= _MAX_CHECK_CHARS:
                key = (its_jobs[0].check, clean(part))
                found[key] = found.get(key, False) or bare == line
    return [(kind, command, has_succeeded) for (kind, command), has_succeeded in found.items()]
