"""The candidates for lessons, as rows in the cache of what pages say. `known_errors/learn.py` refreshes that cache."""

import sqlite3
from dataclasses import astuple

from akw.markdown.page import Page


def add(cache: sqlite3.Connection, page_id: int | None, page: Page) -> None:
    """Store a session page's candidates. They go when the page's own row does."""
    from akw.lessons import find

    values = [(page_id, *astuple(candidate)) for candidate in find.on_page(page)]
    cache.executemany("INSERT INTO said VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', '')", values)


def owners(cache: sqlite3.Connection) -> list[tuple[str, str]]:
    """Each project id, with the JSON list of names, of the pages that have candidates."""
    query = "SELECT DISTINCT project_id, projects FROM pages WHERE id IN (SELECT page_id FROM said)"
    return [(project_id, names) for project_id, names in cache.execute(query)]


def mark(cache: sqlite3.Connection) -> str:
    """A text that changes when any page with candidates does."""
    query = "SELECT count(*), sum(stamp % 1000000007) FROM pages WHERE id IN (SELECT page_id FROM said)"
    return repr(tuple(cache.execute(query).fetchone()))


def of_owners(cache: sqlite3.Connection, wanted: list[tuple[str, str]]) -> list[sqlite3.Row]:
    """The candidates of some of `owners`, the earliest first."""
    query = """
        SELECT said.*, path, session_id, time FROM pages JOIN said ON pages.id = page_id
        WHERE project_id = ? AND projects = ?
    """
    found = [row for owner in wanted for row in cache.execute(query, owner)]
    return sorted(found, key=lambda row: (row["time"], row["path"], row["turn"], row["id"]))


def set_joined(cache: sqlite3.Connection, joined: list[tuple[str, str, str, int]]) -> None:
    """Note the terms, the key and the lesson of the candidates with these ids."""
    cache.executemany("UPDATE said SET terms = ?, key = ?, lesson = ? WHERE id = ?", joined)


def recalled(cache: sqlite3.Connection, question: str, mark: str) -> str | None:
    """An answer that was worked out while the pages were as `mark` says."""
    row = cache.execute("SELECT answer FROM answers WHERE question = ? AND mark = ?", (question, mark)).fetchone()
    return row[0] if row else None


def note(cache: sqlite3.Connection, answers: dict[str, str], mark: str) -> None:
    """Keep these answers by their questions, and drop those that were for other pages."""
    cache.execute("DELETE FROM answers WHERE mark != ?", (mark,))
    cache.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", [(*pair, mark) for pair in answers.items()])
