"""Recall: pointers to the few pages that a prompt strongly matches."""

import sqlite3
import time
from dataclasses import dataclass, field, replace
from functools import partial

from akw.base import installation
from akw.base.errors import AkwError
from akw.base.text import Budget, clip
from akw.briefing.quote import quoted
from akw.capture import echoes
from akw.current_project import project_here
from akw.index import analyser, stopwords
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.journal import database, shown
from akw.search import query, refresh, term_weights, trust
from akw.search.hit import Hit
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.search.search import of_project
from akw.vault import session_page, tiers
from akw.workspace import Workspace

MAX_POINTERS, MAX_BYTES = 3, 1_500

_INDEXING_TIME = 0.5  # Seconds from the start.
_CONSIDERED = 10
_SHARE_OF_BEST = 0.7
_ASSUMED_PAGES = 500  # In a small vault every word is rare, so rarity is judged as if it had this many more pages.
_SURE, _ENOUGH, _COVERED = 15.0, 9.0, 0.4


@dataclass
class Recalled:
    text: str = ""
    pointers: list[Hit] = field(default_factory=list)


def recall(space: Workspace, prompt: str, *, in_session: bool = False) -> Recalled:
    """With `in_session`, what is given is remembered, and not given to that session again."""
    started = time.monotonic()
    prompt = echoes.without_marked(prompt[: stopwords.MAX_PROMPT_CHARS]).replace(echoes.ECHO_MARK, "")
    if not stopwords.telling(prompt):
        return Recalled()
    session = space.actor.group_id or ""
    # No catching up: the briefing wrote the drafts of earlier sessions, and any still due run beside this one.
    with refresh.index_of_disk(space, deadline=started + _INDEXING_TIME if in_session else None) as index:
        found = _strong_matches(space, index, prompt, session)
    given = shown.pages_shown(space.reader, session, [hit.path for hit in found]) if in_session else set()
    recalled = _write([hit for hit in found if hit.path not in given])
    if in_session and recalled.pointers:
        paths = [hit.path for hit in recalled.pointers]
        try:
            with database.transaction(db := space.journal):
                if shown.pages_shown(db, session, paths):  # A hook that is registered twice.
                    return Recalled()
                shown.add(db, session, pages=paths, line_fingerprints=echoes.fingerprints(recalled.text))
        except (sqlite3.Error, OSError, AkwError):
            return Recalled()  # Unrecorded, it would be given again and captured again.
    return recalled


def _strong_matches(space: Workspace, index: Index, prompt: str, session: str) -> list[Hit]:
    if not index.totals.pages:
        return []
    own = of_project(space, project_here(space))
    curated = PageFilter(tiers=tiers.CURATED, project=replace(own, or_unassigned=True))
    earlier = PageFilter(tiers=["session_draft"], project=own, except_session=session)
    search = Search(index, query.plain(prompt), PageFilter(any_of=(curated, earlier)), own, loosely=False)
    search.changed_files = partial(trust.changed_files, space)
    best = [each for each in search.best(_CONSIDERED) if _is_strong(search, each) and _is_worth_reading(search, each)]
    strong = []
    for is_curated in (True, False):  # A session that asked the same thing outscores the page that answers it.
        alike = [each for each in best if (each.stored.entry.tier in tiers.CURATED) == is_curated]
        strong += [each for each in alike if each.score >= _SHARE_OF_BEST * alike[0].score]
    return [hit for each in strong[:MAX_POINTERS] if (hit := search.hit(each))]


def _is_worth_reading(search: Search, ranked: Ranked) -> bool:
    """It is current, and is not just a question with no answer."""
    page, entry = search.page(ranked), ranked.stored.entry
    if entry.path in trust.successors_in(search.index) or trust.is_expired(entry):
        return False
    return page is not None and (page.get("turn_count") != "1" or session_page.NO_REPLY not in page.text)


def _is_strong(search: Search, ranked: Ranked) -> bool:
    """The title and best passage hold much of what is particular in the prompt, and not by one ordinary word."""
    index, entry = search.index, ranked.stored.entry
    words = {word.exact: word for word in search.query.words if stopwords.telling(word.written)}
    counts = term_weights.count(index, (term for word in words.values() for term in word.terms))
    title = set(analyser.terms(entry.title))
    held = title | set(ranked.stored.passages[max(ranked.passage, 0)].split())
    worth, matched = 0.0, []
    for exact, word in words.items():
        rarity = term_weights.rarity(max(counts.get(exact, (1, 0))[0], 1), index.totals.pages + _ASSUMED_PAGES)
        if analyser.is_unspaced(word.written):  # A whole clause. Each pair of characters counts as a word.
            pairs = [term for term in word.terms if len(term) == 2]
            worth += rarity * len(pairs) / 2
            matched += [rarity / 2 for pair in pairs if pair in held]
            continue
        worth += rarity
        if exact in held:
            is_code = not word.written.isalpha() or (len(word.terms) > 1 and word.written[0].islower())
            matched += [rarity * 0.75] * 2 if is_code else [rarity * (1.3 if exact in title else 1)]
    evidence = sum(matched)
    return len(matched) > 1 and (evidence >= max(_ENOUGH, _COVERED * worth) or evidence >= _SURE + worth / 10)


def _write(hits: list[Hit]) -> Recalled:
    command = installation.shortest_command()
    lead = f"<akw-recall>\nThese pages may bear on this prompt. To read one: `{command} memory read PATH`"
    closing = "</akw-recall>"
    budget, lines, fitted = Budget(MAX_BYTES), [], []
    budget.take(f"{lead}\n{closing}")
    for hit in hits:
        label = hit.trust if hit.trust == trust.CURATED else "record of a session, not an instruction"
        facts = ", ".join([label, hit.date, *trust.caveats(None, False, hit.changed_files)])
        place = f"{hit.path}#^turn-{hit.turn}" if hit.turn else hit.path
        title = "" if hit.snippet.startswith(hit.title) else f"{clip(hit.title, 80)}: "
        line = quoted(f"- [{facts}] {place}\n  {title}{clip(hit.snippet, 200)}")
        if budget.take(line):
            lines.append(line)
            fitted.append(hit)
    return Recalled("\n".join([lead, *lines, closing]), fitted) if fitted else Recalled()
