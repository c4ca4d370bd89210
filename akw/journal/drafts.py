"""Which page holds which turns, and what that page held when akw last wrote it."""

from dataclasses import dataclass

from akw.journal.database import Database

NOT_OURS = "-"
"""Stands for the hash of a page that akw must not write again."""


@dataclass(frozen=True)
class DraftRecord:
    """One page of a segment. `hash` is what akw last wrote there, and `next_hash` what it set out to write."""

    id: int
    segment_id: int
    path: str
    hash: str
    next_hash: str


def of_segment(db: Database, segment_id: int) -> list[DraftRecord]:
    """A segment's drafts, in the order in which they were begun."""
    query = "SELECT * FROM drafts WHERE segment_id = ? ORDER BY id"
    return [DraftRecord(**row) for row in db.execute(query, (segment_id,))]


def is_taken(db: Database, path: str) -> bool:
    """Whether a draft already has this path."""
    return db.execute("SELECT 1 FROM drafts WHERE path = ?", (path,)).fetchone() is not None


def last_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM drafts").fetchone()[0])


def begin_write(db: Database, draft_id: int | None, segment_id: int, path: str, *, held: str, coming: str) -> int:
    """Note the hash that the page holds and the one that it is about to. Returns the draft's id."""
    query = """
        INSERT INTO drafts (id, segment_id, path, hash, next_hash) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET hash = excluded.hash, next_hash = excluded.next_hash RETURNING id
    """
    return int(db.execute(query, (draft_id, segment_id, path, held, coming)).fetchone()[0])


def assign(db: Database, draft_id: int, turn_ids: list[int]) -> None:
    """Note that a draft holds these turns."""
    db.executemany("UPDATE turns SET draft_id = ? WHERE id = ?", [(draft_id, turn_id) for turn_id in turn_ids])


def finish_writes(db: Database, segment_id: int, revision: int, paths: list[str]) -> None:
    """Note that these pages were written, and that the segment's drafts are current up to `revision`."""
    db.executemany("UPDATE drafts SET hash = next_hash WHERE path = ?", [(path,) for path in paths])
    db.execute("UPDATE segments SET drafted_revision = ? WHERE id = ?", (revision, segment_id))


def reopen(db: Database, record: DraftRecord, turn_ids: list[int], held: str | None) -> None:
    """Make a draft's turns due again. They go back on its page, which has the hash `held`, or with None on another."""
    query = "UPDATE segments SET revision = revision + 1 WHERE id = ? RETURNING revision"
    (revision,) = db.execute(query, (record.segment_id,)).fetchone()
    db.executemany("UPDATE turns SET revision = ? WHERE id = ?", [(revision, turn_id) for turn_id in turn_ids])
    if held is not None:
        db.execute("UPDATE drafts SET hash = ?, next_hash = ? WHERE id = ?", (held, held, record.id))


def made_at(db: Database, path: str) -> str:
    """When akw last put a page at this path, or "" if history does not say."""
    query = "SELECT max(created_at) FROM edits WHERE page_path = ? AND action IN ('create', 'move', 'archive')"
    return str(db.execute(query, (path,)).fetchone()[0] or "")


def was_deleted(db: Database, path: str) -> bool:
    """Whether the last thing that akw did to this page was to delete it."""
    row = db.execute("SELECT action FROM edits WHERE page_path = ? ORDER BY rowid DESC LIMIT 1", (path,)).fetchone()
    return row is not None and row[0] == "delete"


def with_new_entries(db: Database, segment_id: int, since_revision: int) -> dict[int | None, int]:
    """The latest revision of the turns that changed since then, by their draft's id. None stands for no draft yet."""
    query = "SELECT draft_id, max(revision) FROM turns WHERE segment_id = ? AND revision > ? GROUP BY draft_id"
    return dict(db.execute(query, (segment_id, since_revision)).fetchall())


def every(db: Database) -> list[DraftRecord]:
    return [DraftRecord(**row) for row in db.execute("SELECT * FROM drafts")]


def note_move(db: Database, source: str, target: str) -> None:
    """Follow a draft to its new path. A draft that was moved is never written again."""
    query = "UPDATE drafts SET path = :target, hash = :mark, next_hash = :mark WHERE path = :source"
    db.execute(query, {"source": source, "target": target, "mark": NOT_OURS})


def not_pending(db: Database, start_of_today: str) -> set[str]:
    """The paths of the drafts that do not wait for curation yet, or at all: today's, and imported ones."""
    query = """
        SELECT path FROM drafts JOIN segments ON segments.id = segment_id
        WHERE origin = 'import' OR coalesce(ended_at, latest_at) >= ?
    """
    return {row[0] for row in db.execute(query, (start_of_today,))}


def inherited(db: Database) -> dict[str, tuple[str, str, str]]:
    """The project's name, the project's id and the group of each of agent-knowledge's drafts, by path.

    Those pages do not give them themselves.
    """
    query = """
        SELECT drafts.path, coalesce(name, ''), coalesce(project_id, ''), group_id
        FROM drafts JOIN segments ON segments.id = segment_id LEFT JOIN projects ON projects.id = project_id
        WHERE hash = ? AND origin = 'agent-knowledge'
    """
    return {path: (name, project_id, group_id) for path, name, project_id, group_id in db.execute(query, (NOT_OURS,))}


def archive_times(db: Database) -> dict[str, str]:
    """When each archived draft was archived, by path."""
    return dict(db.execute("SELECT path, at FROM archived").fetchall())


def set_archive_time(db: Database, path: str, at: str | None) -> None:
    """Note when a draft was archived. None removes the note."""
    db.execute("DELETE FROM archived WHERE path = ?", (path,))
    if at:
        db.execute("INSERT INTO archived VALUES (?, ?)", (path, at))


def follow_rewrite(db: Database, path: str, before: str, after: str) -> None:
    """Note a draft's new hash after akw itself changed the page, so that this does not look like a person's edit."""
    query = "UPDATE drafts SET hash = ?, next_hash = ? WHERE path = ? AND hash = ?"
    db.execute(query, (after, after, path, before))
