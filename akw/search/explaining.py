"""Why a hit ranked where it did, in words."""

from akw.search import ranking, rows, weighing
from akw.search.index import Index
from akw.search.ranking import Ranked
from akw.search.weighing import Weight
from akw.vault import tiers

_FIELDS = dict(zip(("body", *rows.WORDS), ("text", "title", "tags or headings", "context", "opening"), strict=True))


def reasons(index: Index, ranked: Ranked, weights: dict[str, Weight], own_project: str) -> list[str]:
    if not weights:
        return [f"{name} {score:.2f}" for name, score in ranked.scores.items()] or ["no words, so the newest is first"]
    lines = [" + ".join(f"{name} {score:.2f}" for name, score in ranked.scores.items() if score)]
    ((is_own,),) = index.fetch(f"SELECT {own_project} FROM {index.rows('pages')} WHERE page = {ranked.page}")
    factors = {
        "curated": ranking.CURATED if ranked.stored.entry.tier in tiers.CURATED else 1,
        "this project": ranking.OWN_PROJECT if is_own else 1,
    }
    factors["near the date asked for"] = ranked.boost / factors["curated"] / factors["this project"]
    lines += [f"× {factor:.2f} {name}" for name, factor in factors.items() if factor >= 1.005]
    terms = list(weights)
    columns = ", ".join([weighing.by_term(terms, range(len(terms))), *_FIELDS])
    found = index.fetch(
        f"SELECT {columns} FROM {index.rows('postings', weighing.having(terms))} WHERE page = {ranked.page} ORDER BY 1"
    )
    for at, *counts in found:
        places = ", ".join(f"{name} ×{count}" for name, count in zip(_FIELDS.values(), counts, strict=True) if count)
        lines.append(f"{terms[at]} (weight {weights[terms[at]].page:.2f}): {places}")
    return lines
