"""Why a hit ranked where it did, in words."""

from akw.index import row
from akw.index.index import Index
from akw.search import rank, term_weights
from akw.search.rank import Ranked
from akw.search.term_weights import Weight
from akw.vault import tiers

_FIELDS = dict(zip(("body", *row.WORDS), ("text", "title", "tags or headings", "context", "opening"), strict=True))


def reasons(index: Index, ranked: Ranked, weights: dict[str, Weight], own_project: str) -> list[str]:
    if not weights:
        return [f"{name} {score:.2f}" for name, score in ranked.scores.items()] or ["no words, so the newest is first"]
    lines = [" + ".join(f"{name} {score:.2f}" for name, score in ranked.scores.items() if score)]
    ((is_own,),) = index.fetch(f"SELECT {own_project} FROM {index.rows('pages')} WHERE page = {ranked.page}")
    factors = {
        "curated": rank.CURATED if ranked.stored.entry.tier in tiers.CURATED else 1,
        "this project": rank.OWN_PROJECT if is_own else 1,
    }
    factors["near the date asked for"] = ranked.boost / factors["curated"] / factors["this project"]
    lines += [f"× {factor:.2f} {name}" for name, factor in factors.items() if factor >= 1.005]
    terms = list(weights)
    columns = ", ".join([term_weights.by_term(terms, range(len(terms))), *_FIELDS])
    postings = index.rows("postings", term_weights.having(terms))
    found = index.fetch(f"SELECT {columns} FROM {postings} WHERE page = {ranked.page} ORDER BY 1")
    for at, *counts in found:
        places = ", ".join(f"{name} ×{count}" for name, count in zip(_FIELDS.values(), counts, strict=True) if count)
        lines.append(f"{terms[at]} (weight {weights[terms[at]].page:.2f}): {places}")
    return lines
