"""SQL for the postings of a query's terms."""

from collections.abc import Collection, Iterable

from akw.index.index import Index
from akw.index.parts import quoted

_SEPARATOR = "\x1f"  # No term has a control character.


def having(terms: Iterable[str]) -> str:
    """SQL that picks the postings of these terms."""
    hashes = ", ".join(f"hash({quoted(term)})" for term in terms)
    return f"term IN ({hashes})"


def postings_of(index: Index, terms: Collection[str], values: Iterable[float] = ()) -> str:
    """SQL for the postings of these terms. Each gains its term's `position` among them, and its `value`, if given.

    A posting holds only its term's hash. The terms go as one string, since DuckDB is slow to plan an expression each.
    """
    columns = [f"hash({_each(terms)}) AS term", f"unnest(range({len(terms)})) AS position"]
    if numbers := [f"{value:.15e}" for value in values]:
        columns.append(f"{_each(numbers)}::DOUBLE AS value")
    return f"(FROM {index.rows('postings')} JOIN (SELECT {', '.join(columns)}) USING (term))"


def _each(texts: Iterable[str]) -> str:
    """SQL that gives a row for each of these texts."""
    return f"unnest(string_split({quoted(_SEPARATOR.join(texts))}, '{_SEPARATOR}'))"
