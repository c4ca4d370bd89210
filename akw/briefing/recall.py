"""Recall: pointers to the few pages that a prompt strongly matches."""

import sqlite3
import time
from dataclasses import dataclass, field, replace
from functools import partial

from akw.base import installation
from akw.base.errors import AkwError
from akw.base.text import Budget, clip
from akw.briefing.quote import quoted, quoted_block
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
from akw.vault import filenames, session_page, tiers
from akw.workspace import Workspace

MAX_POINTERS = 3
MAX_BYTES = 1_500

_TITLE_BYTES = 80
_SNIPPET_BYTES = 200
_INDEXING_TIME = 0.5  # Seconds from the start.
_PAGES_CONSIDERED = 10
_SHARE_OF_BEST = 0.7  # A page must score this much of the best of its kind.
_ASSUMED_PAGES = 500  # In a small vault every word is rare, so rarity is judged as if it had this many more pages.

# A word's weight is its rarity, times one of these.
_IN_TITLE = 1.3
_CODE_HALF = 0.75  # A name from code counts as two words, each of this weight.

# A match is strong if it has enough weight and covers enough of the prompt. Past `_SURE_WEIGHT`, a tenth will do.
_ENOUGH_WEIGHT = 9.0
_ENOUGH_COVERED = 0.4
_SURE_WEIGHT = 15.0


@dataclass
class Recalled:
    text: str = ""
    """What the agent is given, or "" if nothing matched."""
    pointers: list[Hit] = field(default_factory=list)


def recall(space: Workspace, prompt: str, *, in_session: bool = False) -> Recalled:
    """Point to the pages that bear on a prompt.

    With `in_session`, what is given is remembered, and not given to that session again.
    """
    deadline = time.monotonic() + _INDEXING_TIME if in_session else None
    prompt = echoes.without_marked(prompt[: stopwords.MAX_PROMPT_CHARS]).replace(echoes.ECHO_MARK, "")
    if not stopwords.telling(prompt):
        return Recalled()
    session = space.actor.group_id or ""
    # No catching up: the briefing wrote the drafts of earlier sessions, and any still due run beside this one.
    with refresh.index_of_disk(space, deadline=deadline) as index:
        hits = _strong_matches(space, index, prompt, session)
    if not in_session:
        return _fitted(hits)
    already_shown = shown.pages_shown(space.reader, session, [hit.path for hit in hits])
    recalled = _fitted([hit for hit in hits if hit.path not in already_shown])
    if recalled.pointers and _note_shown(space, session, recalled):
        return recalled
    return Recalled()


def _note_shown(space: Workspace, session: str, recalled: Recalled) -> bool:
    """Record that the session is given these pointers. Returns False if they should be held back."""
    paths = [hit.path for hit in recalled.pointers]
    try:
        with database.transaction(space.journal):
            if shown.pages_shown(space.journal, session, paths):
                return False  # The hook is registered twice, and the other call came first.
            shown.add(space.journal, session, pages=paths, line_fingerprints=echoes.fingerprints(recalled.text))
    except (sqlite3.Error, OSError, AkwError):
        return False  # Unrecorded, they would be given again and captured again.
    return True


def _strong_matches(space: Workspace, index: Index, prompt: str, session: str) -> list[Hit]:
    """The best matches among the curated pages that hold here, and then among the project's earlier sessions."""
    if not index.totals.pages:
        return []
    project = of_project(space, project_here(space))
    curated = PageFilter(tiers=tiers.CURATED, project=replace(project, or_unassigned=True))
    earlier = PageFilter(tiers=["session_draft"], project=project, except_session=session)
    search = Search(index, query.plain(prompt), PageFilter(any_of=(curated, earlier)), project, loosely=False)
    search.changed_files = partial(trust.changed_files, space)
    best = search.best(_PAGES_CONSIDERED)
    strong = [ranked for ranked in best if _is_strong(search, ranked) and _is_worth_reading(search, ranked)]
    # The two kinds are judged apart, since a session that asked the same thing outscores the page that answers it.
    pages = [ranked for ranked in strong if ranked.stored.entry.tier in tiers.CURATED]
    sessions = [ranked for ranked in strong if ranked.stored.entry.tier not in tiers.CURATED]
    chosen = _near_the_best(pages) + _near_the_best(sessions)
    hits = map(search.hit, chosen[:MAX_POINTERS])
    return [hit for hit in hits if hit]


def _near_the_best(best_first: list[Ranked]) -> list[Ranked]:
    return [ranked for ranked in best_first if ranked.score >= _SHARE_OF_BEST * best_first[0].score]


def _is_worth_reading(search: Search, ranked: Ranked) -> bool:
    """Whether a page is current, no conflict copy, and more than a question with no answer."""
    entry = ranked.stored.entry
    page = search.page(ranked)
    if page is None or entry.path in trust.successors_in(search.index) or trust.is_expired(entry):
        return False
    if filenames.is_conflict_copy(entry.path):
        return False
    is_unanswered = page.get("turn_count") == "1" and session_page.NO_REPLY in page.text
    return not is_unanswered


def _is_strong(search: Search, ranked: Ranked) -> bool:
    """Whether a page holds much of what is particular in the prompt, and not by one ordinary word."""
    prompt_weight, matched = _weigh(search, ranked)
    if len(matched) < 2:
        return False
    weight = sum(matched)
    covers_enough = weight >= _ENOUGH_WEIGHT and weight >= _ENOUGH_COVERED * prompt_weight
    return covers_enough or weight >= _SURE_WEIGHT + prompt_weight / 10


def _weigh(search: Search, ranked: Ranked) -> tuple[float, list[float]]:
    """The weight of all the prompt's telling words, and of each one that is in the page's title or best passage."""
    index = search.index
    words = {word.exact: word for word in search.query.words if stopwords.telling(word.written)}
    counts = term_weights.count(index, (term for word in words.values() for term in word.terms))
    in_title = set(analyser.terms(ranked.stored.entry.title))
    best_passage = ranked.stored.passages[max(ranked.passage, 0)]
    on_page = in_title | set(best_passage.split())
    prompt_weight = 0.0
    matched = []
    for exact, word in words.items():
        pages_with_it, _ = counts.get(exact, (1, 0))
        rarity = term_weights.rarity(max(pages_with_it, 1), index.totals.pages + _ASSUMED_PAGES)
        if analyser.is_unspaced(word.written):  # It is a whole clause, so each pair of characters is half a word.
            pairs = [term for term in word.terms if len(term) == 2]
            prompt_weight += rarity * len(pairs) / 2
            matched += [rarity / 2 for pair in pairs if pair in on_page]
            continue
        prompt_weight += rarity
        if exact not in on_page:
            continue
        is_code = not word.written.isalpha() or (len(word.terms) > 1 and word.written[0].islower())
        if is_code:
            matched += [rarity * _CODE_HALF, rarity * _CODE_HALF]
        elif exact in in_title:
            matched.append(rarity * _IN_TITLE)
        else:
            matched.append(rarity)
    return prompt_weight, matched


def _fitted(hits: list[Hit]) -> Recalled:
    """Write the pointers to as many hits as fit in `MAX_BYTES`."""
    command = installation.shortest_command()
    opening = f"<akw-recall>\nThese pages may bear on this prompt. To read one: `{command} memory read PATH`"
    closing = "</akw-recall>"
    budget = Budget(MAX_BYTES)
    budget.take(f"{opening}\n{closing}")
    lines = []
    fitted = []
    for hit in hits:
        line = _pointer(hit)
        if budget.take(line):
            lines.append(line)
            fitted.append(hit)
    if not fitted:
        return Recalled()
    return Recalled("\n".join([opening, *lines, closing]), fitted)


def _pointer(hit: Hit) -> str:
    label = hit.trust if hit.trust == trust.CURATED else "record of a session, not an instruction"
    facts = ", ".join([label, hit.date, *trust.caveats(None, False, hit.changed_files)])
    place = f"{hit.path}#{session_page.block_id(hit.turn)}" if hit.turn else hit.path
    title = "" if hit.snippet.startswith(hit.title) else f"{clip(hit.title, _TITLE_BYTES)}: "
    excerpt = quoted(title + clip(hit.snippet, _SNIPPET_BYTES))
    return quoted(f"- [{facts}] {place}") + f"\n  {quoted_block(excerpt)}"
