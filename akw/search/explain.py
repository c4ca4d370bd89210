"""What earned a page its score, in words, for `akw search --explain`."""

from akw.index.index import Index
from akw.search import rank
from akw.search.postings import postings_of
from akw.search.rank import Ranked
from akw.search.term_weights import Weight
from akw.vault import tiers

_PLACES = {"body": "text", "title": "title", "labels": "tags or headings", "context": "context", "lead": "opening"}
"""What a person would call each column of `postings`."""
_SMALLEST_BOOST = 0.005  # A factor that is nearer to 1 would be shown as 1.00.


def reasons(index: Index, ranked: Ranked, weights: dict[str, Weight], own_project: str) -> list[str]:
    """A line for the parts of the score, one for each boost and one for each term. `own_project` is a condition."""
    if not weights:
        return [f"{name} {score:.2f}" for name, score in ranked.scores.items()] or ["no words, so the newest is first"]
    scores = " + ".join(f"{name} {score:.2f}" for name, score in ranked.scores.items() if score)
    return [scores, *_boosts(index, ranked, own_project), *_terms(index, ranked, weights)]


def _boosts(index: Index, ranked: Ranked, own_project: str) -> list[str]:
    ((is_own,),) = index.fetch(f"SELECT {own_project} FROM {index.rows('pages')} WHERE page = {ranked.page}")
    entry = ranked.stored.entry
    curated = rank.CURATED_BOOST if entry.trusted or entry.tier in tiers.CURATED else 1
    own = rank.OWN_PROJECT_BOOST if is_own else 1
    scripted = rank.SCRIPTED_FACTOR if entry.scripted else 1
    near = ranked.boost / curated / own / scripted
    factors = {"curated": curated, "this project": own, "scripted run": scripted, "near the date asked for": near}
    return [f"× {factor:.2f} {name}" for name, factor in factors.items() if abs(factor - 1) >= _SMALLEST_BOOST]


def _terms(index: Index, ranked: Ranked, weights: dict[str, Weight]) -> list[str]:
    terms = list(weights)
    columns = ", ".join(["position", *_PLACES])
    postings = postings_of(index, terms)
    lines = []
    for position, *counts in index.fetch(f"SELECT {columns} FROM {postings} WHERE page = {ranked.page} ORDER BY 1"):
        term = terms[position]
        places = [f"{place} ×{count}" for place, count in zip(_PLACES.values(), counts, strict=True) if count]
        weight = weights[term]
        if weight.is_label and term.isdigit():
            lines.append(f"the same error (weight {weight.page:.2f})")
            continue
        name = f"{term}, for {weight.synonym_of}" if weight.synonym_of else term
        lines.append(f"{name} (weight {weight.page:.2f}): {', '.join(places)}")
    return lines
