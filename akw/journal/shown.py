"""What a session has been shown."""

from akw.journal.database import Database


def injected(db: Database, group_id: str) -> set[str]:
    row = db.execute("SELECT injected FROM groups WHERE id = ?", (group_id,)).fetchone()
    return set(row[0].split()) if row else set()


def add_injected(db: Database, group_id: str, fingerprints: set[str]) -> None:
    known = " ".join(sorted(injected(db, group_id) | fingerprints))
    db.execute("UPDATE groups SET injected = ? WHERE id = ?", (known, group_id))
