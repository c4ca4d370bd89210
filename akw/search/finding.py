"""A search, from words to hits."""

from collections.abc import Collection
from dataclasses import dataclass, field

from akw.search import analyser, ranking, snippets
from akw.search.index import Index
from akw.vault.page import Unreadable

MAX_TERMS = 64


@dataclass(frozen=True)
class Hit:
    path: str
    title: str
    summary: str
    tier: str
    score: float
    snippet: str
    line: int
    date: str
    project: str | None
    session_id: str | None
    turn: int | None = None
    matched: list[str] = field(default_factory=list)


def find(index: Index, words: str, *, among: Collection[str], under: str, limit: int, without: list[str]) -> list[Hit]:
    """The best pages of these tiers, leaving out the paths in `without`."""
    terms = list(dict.fromkeys(analyser.terms(words)))[:MAX_TERMS]
    known = ranking.weights(index, terms) if terms and index.totals.pages else {}
    if not known:
        return []
    condition = "list_contains(?::VARCHAR[], tier) AND NOT list_contains(?::VARCHAR[], path) AND starts_with(path, ?)"
    hits = []
    for ranked in ranking.rank(index, dict(known.values()), condition, [list(among), without, under], limit):
        entry = ranked.entry
        try:
            page = index.page(entry.path)
        except (FileNotFoundError, Unreadable):
            continue  # It changed in the last moment.
        snippet = snippets.cut(page, ranked.line, ranked.last_line, {term: idf for term, (_, idf) in known.items()})
        hits.append(
            Hit(
                entry.path,
                entry.title,
                entry.summary,
                entry.tier,
                round(ranked.score, 4),
                snippet.text,
                snippet.line,
                entry.date,
                entry.project or None,
                entry.session_id or None,
                ranked.turn or None,
                snippet.matched,
            )
        )
    return hits
