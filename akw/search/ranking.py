"""BM25 in SQL: pages are scored whole, and the best of them again by their best passage."""

import math
from dataclasses import dataclass

from akw.search.entries import Entry
from akw.search.index import Index

_K1, _B = 1.2, 0.75
_TITLE, _LABELS, _CONTEXT = 3.0, 1.5, 1.0
_PASSAGE_SHARE = 0.5
_CANDIDATES = 50


@dataclass
class Ranked:
    entry: Entry
    score: float
    line: int = 0
    last_line: int = 0
    turn: int = 0


def weights(index: Index, terms: list[str]) -> dict[str, tuple[int, float]]:
    """The hash and the inverse document frequency of each term that some page has."""
    hashes = dict(
        zip(index.fetch(f"SELECT {', '.join(['hash(?::VARCHAR)'] * len(terms))}", terms)[0], terms, strict=True)
    )
    counts = index.fetch(f"SELECT term, count(*) FROM {index.rows('postings', _among(hashes))} GROUP BY term")
    return {hashes[term]: (term, math.log(1 + (index.totals.pages - n + 0.5) / (n + 0.5))) for term, n in counts}


def rank(index: Index, weighted: dict[int, float], condition: str, values: list[object], limit: int) -> list[Ranked]:
    weight = f"CASE term {' '.join(f'WHEN {term} THEN {idf!r}::DOUBLE' for term, idf in weighted.items())} END"
    average = max(index.totals.terms / index.totals.pages, 1)
    frequency = (
        f"body / ({1 - _B} + {_B / average!r} * size) + {_TITLE} * title + {_LABELS} * labels + {_CONTEXT} * context"
    )
    found = index.fetch(
        f"""
        SELECT score, pages.* FROM (
            SELECT page, sum({weight} * tf / (tf + {_K1})) AS score
            FROM (SELECT term, page, {frequency} AS tf FROM {index.rows("postings", _among(weighted))}) GROUP BY page
        ) JOIN {index.rows("pages")} AS pages USING (page)
        WHERE {condition} ORDER BY round(score, 6) DESC, path LIMIT {max(limit, _CANDIDATES)}
        """,
        values,
    )
    ranked = {page: Ranked(Entry(*entry), score) for score, page, *entry in found}
    if not ranked:
        return []
    average = max(index.totals.terms / max(index.totals.passages, 1), 1)
    best = index.fetch(
        f"""
        SELECT page, score, line, last_line, turn FROM (
            SELECT page, passage, sum({weight} * body / (body + {_K1} * ({1 - _B} + {_B / average!r} * size))) AS score
            FROM {index.rows("passage_postings", _among(weighted))} WHERE page IN ({",".join(map(str, ranked))})
            GROUP BY page, passage
            QUALIFY row_number() OVER (PARTITION BY page ORDER BY round(score, 6) DESC, passage) = 1
        ) JOIN {index.rows("passages")} USING (page, passage)
        """
    )
    for page, score, *place in best:
        ranked[page].score += _PASSAGE_SHARE * score
        ranked[page].line, ranked[page].last_line, ranked[page].turn = place
    return sorted(ranked.values(), key=lambda hit: (-round(hit.score, 6), hit.entry.path))[:limit]


def _among(terms: dict[int, str] | dict[int, float]) -> str:
    return f"term IN ({', '.join(map(str, terms))})"
