"""The candidates for lessons, as rows in the cache of what pages say. `known_errors/learn.py` refreshes that cache."""

import sqlite3


def add(cache: sqlite3.Connection, page_id: int | None, candidates: list[tuple[object, ...]]) -> None:
    """Store a session page's candidates. They go when the page's own row does."""
    values = [(page_id, *candidate) for candidate in candidates]
    cache.executemany("INSERT INTO said VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', '')", values)


def owners(cache: sqlite3.Connection) -> dict[tuple[str, str], int]:
    """Each project id, with the JSON list of names, of the pages with candidates. Its number changes when they do."""
    query = """
        SELECT project_id, projects, sum(stamp % 1000000007) FROM pages WHERE id IN (SELECT page_id FROM said)
        GROUP BY project_id, projects
    """
    return {(project_id, names): mark for project_id, names, mark in cache.execute(query)}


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
