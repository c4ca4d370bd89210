"""What a session has already seen: the lines and pages that akw gave its agent, and the secrets that it showed.

All are words in the `groups.injected` column. A page's word starts with `p`, a secret's with `s`, and that of a lesson
which the agent was asked to propose with `n`. A line's fingerprint is hexadecimal, so it starts with none of these.
"""

from binascii import crc32
from collections.abc import Iterable

from akw.journal.database import Database

_PAGE, _SECRET, _NUDGE = "p", "s", "n"


def line_fingerprints(db: Database, group_id: str) -> set[str]:
    """The fingerprints, as `echoes.fingerprints` makes them, of the lines that the session's agent was given."""
    return {word for word in _words(db, group_id) if not word.startswith((_PAGE, _SECRET, _NUDGE))}


def pages_shown(db: Database, group_id: str, paths: Iterable[str]) -> set[str]:
    """Those of these pages that the session's agent was given."""
    words = _words(db, group_id)
    return {path for path in paths if _page_word(path) in words}


def secret_marks(db: Database, group_id: str) -> set[str]:
    """The marks, as `known_secrets.marks_in` makes them, of the secrets that were taken out of the session."""
    return {word for word in _words(db, group_id) if word.startswith(_SECRET)}


def add(
    db: Database,
    group_id: str,
    *,
    line_fingerprints: Iterable[str] = (),
    pages: Iterable[str] = (),
    secret_marks: Iterable[str] = (),
) -> None:
    """Add to what the session has seen. Call it inside a transaction."""
    words = _words(db, group_id).union(line_fingerprints, map(_page_word, pages), secret_marks)
    db.execute("UPDATE groups SET injected = ? WHERE id = ?", (" ".join(sorted(words)), group_id))


def count_nudges(db: Database, group_id: str) -> int:
    """How many lessons the session's agent was asked to propose."""
    return sum(word.startswith(_NUDGE) for word in _words(db, group_id))


def add_nudge(db: Database, group_id: str, lesson: str, *, limit: int) -> bool:
    """Count one more, unless it is a repeat or over the limit. Call it inside a transaction."""
    words = _words(db, group_id)
    word = f"{_NUDGE}{crc32(lesson.encode(errors='replace')):08x}"
    if word in words or count_nudges(db, group_id) >= limit:
        return False
    db.execute("UPDATE groups SET injected = ? WHERE id = ?", (" ".join(sorted({*words, word})), group_id))
    return True


def forget_pages(db: Database, group_id: str) -> None:
    """Let every page be given again, since a compaction has dropped them. Call it inside a transaction."""
    words = [word for word in _words(db, group_id) if not word.startswith(_PAGE)]
    db.execute("UPDATE groups SET injected = ? WHERE id = ?", (" ".join(sorted(words)), group_id))


def _words(db: Database, group_id: str) -> set[str]:
    row = db.execute("SELECT injected FROM groups WHERE id = ?", (group_id,)).fetchone()
    return set(row[0].split()) if row else set()


def _page_word(path: str) -> str:
    return f"{_PAGE}{crc32(path.encode(errors='replace')):08x}"
