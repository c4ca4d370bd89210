"""The commands that really run a project's tests, lint and build."""

import re

from akw.known_errors.project_errors import OWN_PAGES, ProjectErrors
from akw.shell import jobs

_LATEST_PAGES = 30  # Of those that ran a check of one kind. Older ones may tell of tools that have gone.
# How many commands to give of each kind. A linter and a type checker are often two.
_ROOM = {jobs.TEST: 1, jobs.LINT: 2, jobs.BUILD: 1}
_MIN_SESSIONS_OF_A_SECOND = 3
# A command with these is not whole, does more than it seems to, or checks nothing.
_UNFIT = r"\[(?:REDACTED|private|forgotten)|[…`;<>]|\$\(| --(?:version|help|collect-only|list|dry-run|watch)\b| -h$"


def usual(errors: ProjectErrors) -> dict[str, list[str]]:
    """By kind, the commands that succeeded in the most of the project's latest sessions."""
    query = f"""
        WITH runs AS (
            SELECT kind, command, has_succeeded, session_id, time,
                dense_rank() OVER (PARTITION BY kind ORDER BY time DESC, pages.id) AS age
            FROM pages JOIN checks ON pages.id = page_id WHERE {OWN_PAGES}
        )
        SELECT kind, command, count(DISTINCT CASE WHEN has_succeeded THEN session_id END) AS sessions
        FROM runs WHERE age <= :latest GROUP BY kind, command HAVING sessions
        ORDER BY sessions DESC, count(*) DESC, max(time) DESC, length(command), command
    """
    best: dict[str, list[str]] = {kind: [] for kind in _ROOM}
    for kind, command, sessions in errors.cache.execute(query, {**errors.own_pages, "latest": _LATEST_PAGES}):
        is_usual = not best[kind] or sessions >= _MIN_SESSIONS_OF_A_SECOND
        if is_usual and len(best[kind]) < _ROOM[kind] and not re.search(_UNFIT, command):
            best[kind].append(command)
    return {kind: commands for kind, commands in best.items() if commands}
