"""What one page says of errors and lessons. Reading it touches no database, so other processes can share the work."""

import dataclasses
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base import files
from akw.base.text import clean
from akw.capture import excerpts
from akw.index.entry import Entry, entry_of, is_promoted_session
from akw.known_errors import cache, mentions
from akw.known_errors.mentions import Mention
from akw.markdown.page import Page, Unreadable, page_from_bytes, read_page_bytes
from akw.shell import error_lines, jobs, signature
from akw.vault import episodes, found_page, session_page, tiers

_GIST_CHARS = 220
_MAX_CHECK_CHARS = 100
_SESSION_SIGNS = (session_page.ERROR_MARK, "> ```sh")


@dataclass
class Facts:
    """The lists hold rows for the cache's tables of the same names."""

    entry: Entry
    mark: int = 0
    gist: str = ""
    supersedes: str = ""
    mentions: list[Mention] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    said: list[tuple[object, ...]] = field(default_factory=list)
    met: list[tuple[str, int, str]] = field(default_factory=list)
    checks: list[tuple[str, str, bool]] = field(default_factory=list)


def read(root: str, path: str) -> Facts:
    """The facts of the page at a path. One that is gone, or cannot be read, has none."""
    mark = cache.mark_of(root, path)
    page = _page_worth_parsing(root, path)
    facts = of_page(page) if page else Facts(Entry(path, ""))
    facts.mark = mark
    return facts


def of_page(page: Page) -> Facts:
    facts = Facts(entry_of(page, 0))
    entry = facts.entry
    if not entry.session_id and tiers.is_curated(page.path) and not is_promoted_session(page.path):
        facts.gist = excerpts.gist(entry.summary or entry.title, _GIST_CHARS)
        facts.supersedes = entry.supersedes
        facts.mentions = mentions.on_page(page)
    elif page.path.startswith(tiers.REJECTIONS):
        if page.get(found_page.SOURCE) == mentions.PITFALL:
            facts.rejected = mentions.of_a_pitfall(page)
    elif session_page.is_captured(page):
        from akw.lessons import find

        facts.said = list(map(tuple, find.on_page(page)))
        if any(sign in page.text for sign in _SESSION_SIGNS):
            facts.met = list(_met(page))
            facts.checks = _checks(page)
    return facts


def _page_worth_parsing(root: str, path: str) -> Page | None:
    try:
        data = read_page_bytes(root, path)
        text = files.decode(data).text
        is_worth_it = session_page.CONVERSATION in text
        if path.startswith(tiers.REJECTIONS):
            is_worth_it = found_page.SOURCE in text
        elif tiers.is_curated(path):
            is_worth_it = is_worth_it or "supersedes" in text or mentions.has_sign(text)
        return page_from_bytes(path, data) if is_worth_it else None
    except (Unreadable, FileNotFoundError):
        return None


def _met(page: Page) -> Iterator[tuple[str, int, str]]:
    for episode in episodes.of_page(page):
        as_json = json.dumps(dataclasses.asdict(episode))
        for place, line in enumerate(episode.lines[: error_lines.MAX_LINES]):
            if known_as := signature.of(clean(line)):
                yield known_as, place, as_json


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
            if is_whole and not its_jobs[0].skips and len(part) <= _MAX_CHECK_CHARS:
                key = (its_jobs[0].check, clean(part))
                found[key] = found.get(key, False) or bare == line
    return [(kind, command, has_succeeded) for (kind, command), has_succeeded in found.items()]
