"""Small values that akw remembers."""

from akw.journal.database import Database

SWITCHED = "agent_knowledge_brought_over"
"""The key of the note that says when."""


def note(db: Database, key: str) -> str:
    """A small remembered value, or ""."""
    row = db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else ""


def set_note(db: Database, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))
