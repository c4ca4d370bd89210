"""Adding to sessions: segments, turns and their entries. A hook runs this on every event, so it stays light."""

import sqlite3

from akw.hosts.event import PROMPT, UNKNOWN_COMMAND, Entry
from akw.journal.database import Database
from akw.journal.schema import READING


def latest_segment(db: Database, group_id: str) -> sqlite3.Row | None:
    """The group's open segment, else its last."""
    query = """
        SELECT id, project_id, agent, folder, started_at, latest_at, ended_at,
               EXISTS (SELECT 1 FROM turns WHERE segment_id = segments.id) AS has_turns
        FROM segments WHERE group_id = ? ORDER BY ended_at IS NULL DESC, started_at DESC, id DESC LIMIT 1
    """
    row: sqlite3.Row | None = db.execute(query, (group_id,)).fetchone()
    return row


def open_segment(
    db: Database,
    group_id: str,
    *,
    project_id: str | None,
    agent: str,
    folder: str,
    at: str,
    branch: str = "",
    process: str = "",
    origin: str = "live",
    scripted: bool = False,
) -> int:
    """Start a segment, and its group if that is new. Returns the segment's id."""
    db.execute("INSERT OR IGNORE INTO groups (id) VALUES (?)", (group_id,))
    query = """
        INSERT INTO segments (
            group_id, project_id, agent, folder, branch, process, origin, started_at, latest_at, scripted, reading
        ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id
    """
    values = (group_id, project_id, agent, folder, branch, process, origin, at, at, scripted, READING)
    return int(db.execute(query, values).fetchone()[0])


def close_segment(db: Database, segment_id: int, at: str, recovery_kind: str = "") -> None:
    """End a segment at this time, or at its last activity if that is later."""
    db.execute(
        "UPDATE segments SET ended_at = max(?, latest_at), recovery_kind = ?, revision = revision + 1 WHERE id = ?",
        (at, recovery_kind, segment_id),
    )


def set_process(db: Database, segment_id: int, process: str) -> None:
    """Note the host's process, by which recovery tells whether the session still runs."""
    db.execute("UPDATE segments SET process = ? WHERE id = ?", (process, segment_id))


def set_summary(db: Database, segment_id: int, summary: str) -> None:
    db.execute(
        "UPDATE segments SET summary = ?, revision = revision + 1, summary_revision = revision + 1 WHERE id = ?",
        (summary, segment_id),
    )


def set_title(db: Database, segment_id: int, title: str) -> None:
    query = "UPDATE segments SET title = :title, revision = revision + 1 WHERE id = :id AND title <> :title"
    db.execute(query, {"title": title, "id": segment_id})


def set_scripted(db: Database, segment_id: int, scripted: bool) -> None:
    query = "UPDATE segments SET scripted = :is, revision = revision + 1 WHERE id = :id AND scripted <> :is"
    db.execute(query, {"is": scripted, "id": segment_id})


def move_read_mark(db: Database, group_id: str, size: int) -> int | None:
    """Note that hooks have looked through so many bytes of a transcript. Returns the earlier mark, or None."""
    row = db.execute("SELECT read_to FROM groups WHERE id = ?", (group_id,)).fetchone()
    db.execute("UPDATE groups SET read_to = ? WHERE id = ?", (size, group_id))
    return int(row[0]) if row else None


def set_compaction(db: Database, group_id: str, summary: str) -> None:
    """Keep a compaction summary with the last segment that has turns: one resumed only to compact gets no draft."""
    query = """
        UPDATE segments SET compaction = ?, revision = revision + 1 WHERE id = (
            SELECT id FROM segments WHERE group_id = ?
            ORDER BY EXISTS (SELECT 1 FROM turns WHERE segment_id = segments.id) DESC, started_at DESC LIMIT 1
        )
    """
    db.execute(query, (summary, group_id))


def turn_with_host_id(db: Database, group_id: str, host_id: str) -> sqlite3.Row | None:
    """The `id` and `segment_id` of the group's last turn that its host knows by this id."""
    query = """
        SELECT turns.id, segment_id FROM turns CROSS JOIN segments ON segments.id = segment_id
        WHERE host_id = ? AND host_id <> '' AND group_id = ? ORDER BY turns.id DESC LIMIT 1
    """
    row: sqlite3.Row | None = db.execute(query, (host_id, group_id)).fetchone()
    return row


def unanswered_turn(db: Database, segment_id: int) -> int | None:
    """The id of the segment's last turn, if nothing has ended it yet."""
    query = """
        SELECT id FROM (SELECT id FROM turns WHERE segment_id = ? ORDER BY number DESC LIMIT 1) AS last
        WHERE NOT EXISTS (SELECT 1 FROM entries WHERE turn_id = last.id AND kind IN ('reply', 'interrupt', 'error'))
    """
    row = db.execute(query, (segment_id,)).fetchone()
    return int(row[0]) if row else None


def last_turn(db: Database, segment_id: int) -> sqlite3.Row | None:
    """The `id`, `segment_id` and `host_id` of a segment's last turn."""
    query = "SELECT id, segment_id, host_id FROM turns WHERE segment_id = ? ORDER BY number DESC LIMIT 1"
    row: sqlite3.Row | None = db.execute(query, (segment_id,)).fetchone()
    return row


def turn_opened_near(db: Database, group_id: str, prompt: str, at: str) -> sqlite3.Row | None:
    """The `id` and `segment_id` of the turn with no host's id and this prompt that began nearest to a time.

    It must have begun within a minute of it.
    """
    query = """
        SELECT turns.id, segment_id, abs(julianday(turns.created_at) - julianday(:at)) * 86400 AS seconds_apart
        FROM segments CROSS JOIN turns ON segments.id = segment_id
        WHERE group_id = :group AND host_id = '' AND seconds_apart < 60
          AND EXISTS (SELECT 1 FROM entries WHERE turn_id = turns.id AND kind = :kind AND text = :prompt)
        ORDER BY seconds_apart LIMIT 1
    """
    values = {"group": group_id, "kind": PROMPT, "prompt": prompt, "at": at}
    row: sqlite3.Row | None = db.execute(query, values).fetchone()
    return row


def latest_turn(db: Database, group_id: str) -> int | None:
    """The number of the last turn in the group's latest segment."""
    segment = latest_segment(db, group_id)
    if segment is None:
        return None
    query = "SELECT max(number) FROM turns WHERE segment_id = ?"
    number: int | None = db.execute(query, (segment["id"],)).fetchone()[0]
    return number


def add_turn(db: Database, segment_id: int, host_id: str, at: str, position: float | None = None) -> int:
    """Add a turn with the segment's next number, and return its id. It comes last unless it has a `position`."""
    query = """
        INSERT INTO turns (segment_id, number, position, host_id, created_at, revision)
        SELECT :segment, number, coalesce(:position, number), :host_id, :at, 0
        FROM (SELECT coalesce(max(number), 0) + 1 AS number FROM turns WHERE segment_id = :segment)
        RETURNING id
    """
    values = {"segment": segment_id, "position": position, "host_id": host_id, "at": at}
    return int(db.execute(query, values).fetchone()[0])


def has_entry(db: Database, turn_id: int, entry: Entry) -> bool:
    query = "SELECT 1 FROM entries WHERE turn_id = ? AND kind = ? AND host_id = ? AND text = ?"
    return db.execute(query, (turn_id, entry.kind, entry.call_id, entry.text)).fetchone() is not None


def calls_in(db: Database, turn_id: int) -> set[tuple[str, str]]:
    """The kind and the call id of each of a turn's entries."""
    return {
        (kind, call) for kind, call in db.execute("SELECT kind, host_id FROM entries WHERE turn_id = ?", (turn_id,))
    }


def recent_errors_beside(db: Database, group_id: str, project_id: str) -> list[str]:
    """The latest error lines of a project's other sessions whose drafts are due, where a command succeeded since."""
    query = """
        SELECT text FROM entries CROSS JOIN turns ON turns.id = turn_id CROSS JOIN segments ON segments.id = segment_id
        WHERE entries.id > (SELECT max(id) FROM entries) - 500 AND kind = 'error_lines'
          AND group_id <> ? AND project_id = ? AND turns.revision > drafted_revision AND EXISTS (
            SELECT 1 FROM entries AS later CROSS JOIN turns AS its ON its.id = later.turn_id
            WHERE later.id > entries.id AND later.kind = 'command' AND its.segment_id = segments.id
          )
        ORDER BY entries.id DESC LIMIT 20
    """
    return [row[0] for row in db.execute(query, (group_id, project_id))]


def add_entries(db: Database, segment_id: int, turn_id: int, entries: list[Entry], at: str) -> None:
    """Add to a turn, and raise the revisions so that the segment's draft is written again."""
    db.executemany(
        "INSERT INTO entries (turn_id, kind, text, host_id, created_at) VALUES (?, ?, ?, ?, ?)",
        [(turn_id, entry.kind, entry.text, entry.call_id, at) for entry in entries],
    )
    _revise(db, segment_id, turn_id, at)


def settle_command(db: Database, turn: sqlite3.Row, ended: Entry, at: str) -> bool:
    """Note how a command ended that was stored with an unknown outcome. Returns whether there was one."""
    query = "UPDATE entries SET kind = ? WHERE turn_id = ? AND kind = ? AND host_id = ?"
    if not db.execute(query, (ended.kind, turn["id"], UNKNOWN_COMMAND, ended.call_id)).rowcount:
        return False
    _revise(db, turn["segment_id"], turn["id"], at)
    return True


def _revise(db: Database, segment_id: int, turn_id: int, at: str) -> None:
    query = """
        UPDATE segments SET revision = revision + 1, latest_at = max(latest_at, :at), ended_at = max(ended_at, :at)
        WHERE id = :id RETURNING revision
    """
    revision = db.execute(query, {"at": at, "id": segment_id}).fetchone()[0]
    db.execute("UPDATE turns SET revision = ? WHERE id = ?", (revision, turn_id))


def is_scripted(db: Database, segment_id: int) -> bool:
    """Whether a program started the segment's session. Some hosts tell that only at the start."""
    return db.execute("SELECT 1 FROM segments WHERE id = ? AND scripted", (segment_id,)).fetchone() is not None
