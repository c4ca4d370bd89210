"""Reading sessions back: groups, their segments and their turns."""

from dataclasses import dataclass, field

from akw.base.errors import Invalid, NotFound
from akw.journal.database import Database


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
    turn_count: int

    @property
    def is_drafted(self) -> bool:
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
    entries: list[tuple[str, str]] = field(default_factory=list)
    """Kind and text, in order."""

    def texts(self, *kinds: str) -> list[str]:
        return [text for kind, text in self.entries if kind in kinds]


@dataclass(frozen=True)
class Totals:
    groups: int
    open: int
    turns: int
    last_capture: str | None


def get(db: Database, segment_id: int) -> Segment:
    return _select(db, "segments.id = ?", segment_id)[0]


def of_group(db: Database, group_id: str) -> list[Segment]:
    """Oldest first."""
    return _select(db, "group_id = ?", group_id)


def still_open(db: Database) -> list[Segment]:
    """By last activity, newest first."""
    return sorted(_select(db, "ended_at IS NULL"), key=lambda segment: segment.latest_at, reverse=True)


def undrafted(db: Database) -> list[int]:
    """The ids of segments that changed since their draft was written, newest first."""
    query = "SELECT id FROM segments WHERE revision > drafted_revision ORDER BY latest_at DESC"
    return [row[0] for row in db.execute(query)]


def turns(db: Database, segment_id: int) -> list[Turn]:
    query = """
        SELECT turns.id, number, position, turns.host_id, turns.created_at, revision, draft_id, kind, text
        FROM turns JOIN entries ON turn_id = turns.id WHERE segment_id = ? ORDER BY position, number, entries.id
    """
    found: list[Turn] = []
    for *turn, kind, text in db.execute(query, (segment_id,)):
        if not found or found[-1].id != turn[0]:
            found.append(Turn(*turn))
        found[-1].entries.append((kind, text))
    return found


def group_id_from(db: Database, prefix: str) -> str:
    """The group with this id, or the only one whose id starts so."""
    prefix = prefix.removesuffix("...")
    query = "SELECT id FROM groups WHERE id >= ? AND substr(id, 1, ?) = ? ORDER BY id LIMIT 4"
    ids = [str(row[0]) for row in db.execute(query, (prefix, len(prefix), prefix))] if prefix else []
    if not ids:
        raise NotFound(f"There is no group {prefix!r}.", hint="Check the id.")
    if len(ids) > 1 and ids[0] != prefix:
        raise Invalid(f"Several groups start with {prefix!r}: {', '.join(ids)}.", hint="Give more of the id.")
    return ids[0]


def totals(db: Database) -> Totals:
    query = """
        SELECT (SELECT count(*) FROM groups),
               (SELECT count(DISTINCT group_id) FROM segments WHERE ended_at IS NULL),
               (SELECT count(*) FROM turns),
               (SELECT max(latest_at) FROM segments WHERE origin = 'live')
    """
    return Totals(*db.execute(query).fetchone())


def last_capture(db: Database, agent: str) -> str | None:
    query = "SELECT max(latest_at) FROM segments WHERE origin = 'live' AND agent = ?"
    latest: str | None = db.execute(query, (agent,)).fetchone()[0]
    return latest


def _select(db: Database, condition: str, *values: object) -> list[Segment]:
    query = f"""
        SELECT segments.*, projects.name AS project,
               (SELECT count(*) FROM turns WHERE segment_id = segments.id) AS turn_count
        FROM segments LEFT JOIN projects ON projects.id = project_id
        WHERE {condition} ORDER BY started_at, segments.id
    """
    return [Segment(**row) for row in db.execute(query, values)]
