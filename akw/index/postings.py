"""Counting how often each term is in each field of a page.

While a part is built, the counts of a posting are one number: a byte for each text field, and the rest for the body.
DuckDB's time grows with the columns that it sums and copies, so they come apart only when the part is written.
"""

from collections import Counter

from akw.index import record
from akw.index.columns import TEXT_FIELDS

TERM_COLUMNS = {field: f"{field}_terms" for field in TEXT_FIELDS}
"""By text field, the column of a row that holds its terms."""

_MOST_IN_A_FIELD = 255
_MOST_IN_THE_BODY = 65_535
_SHIFTS = {field: 8 * place for place, field in enumerate([*TEXT_FIELDS, "body"])}


def capped(terms: str) -> str:
    """A text field's `analyser.joined_terms`, with no term more often than its byte can count."""
    if terms.count(" ") <= _MOST_IN_A_FIELD:
        return terms
    return "".join([f"{term} " * min(count, _MOST_IN_A_FIELD) for term, count in Counter(terms.split()).items()])


def select_counts(rows: str) -> str:
    """SQL for the counts of each word on each page, from a table of rows."""
    uses = [
        f"SELECT page, {1 << _SHIFTS[field]}::BIGINT AS unit, unnest(string_split({column}, ' ')) AS word FROM {rows}"
        for field, column in ({"body": "body"} | TERM_COLUMNS).items()
    ]
    return f"""
        SELECT word, page, sum(unit)::BIGINT AS counts FROM ({" UNION ALL ".join(uses)})
        GROUP BY word, page HAVING word NOT IN ('', '{record.PASSAGE}')
    """


def select_postings(counted: str, sizes: str) -> str:
    """SQL for the postings as they are stored, from a table of terms with their counts and one of pages' sizes."""
    body = f"least(counts >> {_SHIFTS['body']}, {_MOST_IN_THE_BODY})::USMALLINT AS body"
    fields = [f"(counts >> {_SHIFTS[field]} & {_MOST_IN_A_FIELD})::UTINYINT AS {field}" for field in TEXT_FIELDS]
    return f"SELECT term, page, size, {body}, {', '.join(fields)} FROM {counted} JOIN {sizes} USING (page)"
