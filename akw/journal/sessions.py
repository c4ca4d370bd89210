"""Reading sessions back: groups, their segments and their turns."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.hosts.event import BY_USER, FROM_AGENT, OPENERS, UNDONE, Entry
from akw.journal.database import Database

TEXT_COLUMNS = ("title", "summary", "compaction", "branch", "folder")
"""The columns of a segment that can hold text which is to be forgotten."""
_CLOSED_NO_DRAFT = """
    revision > drafted_revision AND ended_at IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM drafts WHERE segment_id = segments.id)
"""


@dataclass(frozen=True)
class Segment:
    """One start-to-end stretch of a group."""

    id: int
    group_id: str
    project_id: str | None
    project: str | None
    agent: str
    folder: str
    branch: str
    process: str
    origin: str
    started_at: str
    latest_at: str
    ended_at: str | None
    recovery_kind: str
    title: str
    summary: str
    summary_revision: int
    compaction: str
    revision: int
    drafted_revision: int
    scripted: int
    reading: int
    turn_count: int

    @property
    def is_drafted(self) -> bool:
        """Whether the segment's drafts hold its latest change."""
        return self.drafted_revision >= self.revision


@dataclass
class Turn:
    """A request and its reply, with what the agent did between them."""

    id: int
    number: int
    position: float
    host_id: str
    created_at: str
    revision: int
    draft_id: int | None
    entries: list[Entry] = field(default_factory=list)

    def texts(self, *kinds: str) -> list[str]:
        """The text of each entry of these kinds, in order."""
        return [entry.text for entry in self.entries if entry.kind in kinds]


@dataclass(frozen=True)
class Totals:
    """Counts of what the journal holds."""

    groups: int
    open: int
    turns: int
    last_capture: str | None
    orphaned: int
    """Open groups that have been silent for a day."""
    closed_no_draft: int

    @property
    def incomplete(self) -> int:
        """How many sessions need recovery."""
        return self.orphaned + self.closed_no_draft


def get(db: Database, segment_id: int) -> Segment:
    return _select(db, "segments.id = ?", segment_id)[0]


def of_group(db: Database, group_id: str) -> list[Segment]:
    """A group's segments, oldest first."""
    return _select(db, "group_id = ?", group_id)


def still_open(db: Database) -> list[Segment]:
    """The segments that have not ended, the most recently active first."""
    return sorted(_select(db, "ended_at IS NULL"), key=lambda segment: segment.latest_at, reverse=True)


def every(db: Database) -> list[Segment]:
    """Every segment, oldest first."""
    return _select(db, "true")


def closed_without_draft(db: Database) -> list[Segment]:
    """The segments that have ended and whose first draft is still due."""
    return _select(db, _CLOSED_NO_DRAFT)


def exists(db: Database, group_id: str) -> bool:
    return db.execute("SELECT 1 FROM groups WHERE id = ?", (group_id,)).fetchone() is not None


def count_scripted(db: Database, project_id: str | None) -> int:
    """How many sessions a program started in a project, or with None in all of them."""
    query = "SELECT count(DISTINCT group_id) FROM segments WHERE scripted AND (:id IS NULL OR project_id = :id)"
    return int(db.execute(query, {"id": project_id}).fetchone()[0])


def first_prompt(db: Database, segment_id: int) -> str:
    """The start of a segment's first prompt, or of the plan that stands for it, or ""."""
    query = """
        SELECT substr(text, 1, 2000) FROM turns JOIN entries ON turn_id = turns.id
        WHERE segment_id = ? AND kind IN ('prompt', 'approved_plan') ORDER BY number LIMIT 1
    """
    row = db.execute(query, (segment_id,)).fetchone()
    return str(row[0]) if row else ""


def undrafted(db: Database) -> list[int]:
    """The ids of segments that changed since their draft was written, newest first."""
    query = "SELECT id FROM segments WHERE revision > drafted_revision ORDER BY latest_at DESC"
    return [row[0] for row in db.execute(query)]


def turns(db: Database, segment_id: int, *, of_drafts: Collection[int] | None = None) -> list[Turn]:
    """A segment's turns in order, each with its entries. `of_drafts` leaves out those that other drafts hold."""
    wanted = "true" if of_drafts is None else f"draft_id IS NULL OR draft_id IN ({', '.join('?' * len(of_drafts))})"
    query = f"""
        SELECT turns.id, number, position, turns.host_id, turns.created_at, revision, draft_id,
               kind, text, entries.host_id
        FROM turns JOIN entries ON turn_id = turns.id WHERE segment_id = ? AND ({wanted})
        ORDER BY position, number, entries.id
    """
    found: list[Turn] = []
    for turn_id, *turn_fields, kind, text, call_id in db.execute(query, (segment_id, *(of_drafts or ()))):
        if not found or found[-1].id != turn_id:
            found.append(Turn(turn_id, *turn_fields))
        turn = found[-1]
        entry = Entry(kind, text, call_id)
        if kind == "prompt" and turn.texts("reply") and not turn.texts(*OPENERS):
            turn.entries.insert(0, entry)  # Hooks missed it, and an import filled it in.
        else:
            turn.entries.append(entry)
    return found


def entries_of(db: Database, turn_id: int) -> list[Entry]:
    query = "SELECT kind, text, host_id FROM entries WHERE turn_id = ? ORDER BY id"
    return [Entry(*row) for row in db.execute(query, (turn_id,))]


def last_entry_at(db: Database, turn_id: int) -> str:
    return str(db.execute("SELECT max(created_at) FROM entries WHERE turn_id = ?", (turn_id,)).fetchone()[0] or "")


def rewrite(db: Database, segment_id: int, edit: Callable[[str], str]) -> bool:
    """Pass all of a segment's text through `edit`. Returns whether any changed."""
    db.create_function("edited", 1, edit)
    queries = [
        f"UPDATE segments SET {column} = edited({column}) WHERE id = ? AND {column} <> edited({column})"
        for column in TEXT_COLUMNS
    ]
    queries.append("""
        UPDATE entries SET text = edited(text)
        WHERE turn_id IN (SELECT id FROM turns WHERE segment_id = ?) AND text <> edited(text)
    """)
    return sum(db.execute(query, (segment_id,)).rowcount for query in queries) > 0


def said_by_person(db: Database, group_id: str) -> list[tuple[str, str, str]]:
    """The text, time and project id of each message of the user's in a session, the latest first.

    A script's prompts, those that an agent handed in and turns that were rolled back are left out.
    """
    query = """
        SELECT text, entries.created_at, coalesce(project_id, '')
        FROM segments JOIN turns ON segment_id = segments.id JOIN entries ON turn_id = turns.id
        WHERE group_id = ? AND NOT scripted AND kind IN (?, ?, ?) AND entries.host_id <> ?
        AND NOT EXISTS (SELECT 1 FROM entries AS marks WHERE marks.turn_id = turns.id AND marks.kind = ?)
        ORDER BY entries.id DESC
    """
    return [tuple(row) for row in db.execute(query, (group_id, *BY_USER, FROM_AGENT, UNDONE))]


def entries_with_words(
    db: Database, kinds: Collection[str], words: list[str], project_id: str, group_id: str
) -> Iterator[sqlite3.Row]:
    """Find the entries of these kinds that hold all these words: the group's, then the project's, each newest first.

    A row has the turn's id, the segment's id, the group's id and the text.
    """
    for owner, value in (("group_id", group_id), ("project_id", project_id)):
        query = f"""
            SELECT turns.id, segments.id, group_id, text
            FROM segments CROSS JOIN turns ON segment_id = segments.id CROSS JOIN entries ON turn_id = turns.id
            WHERE {owner} = ? AND kind IN ({", ".join("?" * len(kinds))}) {"AND text LIKE ? " * len(words)}
            ORDER BY entries.created_at DESC LIMIT 500
        """
        yield from db.execute(query, (value, *kinds, *(f"%{word}%" for word in words))).fetchall()


def place_of(db: Database, turn_id: int) -> tuple[str | None, int, str]:
    """The path of a turn's draft, its number there, and its day."""
    query = "SELECT path, number, created_at FROM turns LEFT JOIN drafts ON drafts.id = draft_id WHERE turns.id = ?"
    path, number, at = db.execute(query, (turn_id,)).fetchone()
    return path, number, clock.local_day(at)


def group_id_from(db: Database, prefix: str) -> str:
    """The group with this id, or the only one whose id starts so."""
    prefix = prefix.removesuffix("...")
    query = "SELECT id FROM groups WHERE id >= ? AND substr(id, 1, ?) = ? ORDER BY id LIMIT 4"
    ids = [str(row[0]) for row in db.execute(query, (prefix, len(prefix), prefix))] if prefix else []
    if not ids:
        raise NotFound(f"There is no group {prefix!r}.", hint="`akw groups` lists them.")
    if len(ids) > 1 and ids[0] != prefix:
        raise Invalid(f"Several groups start with {prefix!r}: {', '.join(ids)}.", hint="Give more of the id.")
    return ids[0]


def totals(db: Database) -> Totals:
    query = f"""
        SELECT (SELECT count(*) FROM groups),
               (SELECT count(DISTINCT group_id) FROM segments WHERE ended_at IS NULL),
               (SELECT count(*) FROM turns),
               (SELECT max(latest_at) FROM segments WHERE origin IN ('live', 'shell')),
               (SELECT count(DISTINCT group_id) FROM segments WHERE ended_at IS NULL AND latest_at < ?),
               (SELECT count(*) FROM segments WHERE {_CLOSED_NO_DRAFT})
    """
    return Totals(*db.execute(query, (clock.ago(days=1),)).fetchone())


def last_captures(db: Database, agent: str, limit: int) -> dict[str, str]:
    """By session, when a hook last recorded something for this agent. The latest comes first."""
    query = """
        SELECT group_id, max(latest_at) AS at FROM segments WHERE origin = 'live' AND agent = ?
        GROUP BY group_id ORDER BY at DESC LIMIT ?
    """
    return dict(db.execute(query, (agent, limit)).fetchall())


def _select(db: Database, condition: str, *values: object) -> list[Segment]:
    query = f"""
        SELECT segments.*, projects.name AS project,
               (SELECT count(*) FROM turns WHERE segment_id = segments.id) AS turn_count
        FROM segments LEFT JOIN projects ON projects.id = project_id
        WHERE {condition} ORDER BY started_at, segments.id
    """
    return [Segment(**row) for row in db.execute(query, values)]
