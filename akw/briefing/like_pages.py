"""Which curated pages match a request strongly enough for a pointer."""

from akw.index import analyser, stopwords
from akw.search import term_weights, trust
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.vault import filenames

_PAGES_CONSIDERED = 10
_SHARE_OF_BEST = 0.7  # A page must score this much of the best.
_ASSUMED_PAGES = 500  # In a small vault every word is rare, so rarity is judged as if it had this many more pages.

# A word's weight is its rarity, times one of these.
_IN_TITLE = 1.3
_CODE_HALF = 0.75  # A name from code counts as two words, each of this weight.

# A match is strong if it has enough weight and covers enough of the prompt. Past `_SURE_WEIGHT`, a tenth will do.
_ENOUGH_WEIGHT = 9.0
_ENOUGH_COVERED = 0.4
_SURE_WEIGHT = 15.0


def judge(search: Search, best_first: list[Ranked]) -> list[Ranked]:
    """Those of the pages that are current and match strongly."""
    considered = best_first[:_PAGES_CONSIDERED]
    strong = [ranked for ranked in considered if _is_strong(search, ranked) and _is_current(search, ranked)]
    return [ranked for ranked in strong if ranked.score >= _SHARE_OF_BEST * strong[0].score]


def _is_current(search: Search, ranked: Ranked) -> bool:
    entry = ranked.stored.entry
    if search.page(ranked) is None or filenames.is_conflict_copy(entry.path):
        return False
    return entry.path not in trust.successors_in(search.index) and not trust.is_expired(entry)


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
    in_title = set(search.as_asked(f" {analyser.joined_terms(ranked.stored.entry.title)}").split())
    best_passage = search.as_asked(ranked.stored.passages[max(ranked.passage, 0)])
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
