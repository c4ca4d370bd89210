"""The journal's tables. `PRAGMA user_version` counts the migrations applied; a released one is never edited."""

MIGRATIONS = [
    """
    CREATE TABLE projects (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        path TEXT NOT NULL,
        tags TEXT NOT NULL DEFAULT '[]',
        metadata TEXT NOT NULL DEFAULT '{}',
        created_at TEXT NOT NULL
    );
    -- A mark is a remote, a root commit, a folder's identity or a path that leads to a project.
    CREATE TABLE project_marks (mark TEXT PRIMARY KEY, project_id TEXT NOT NULL REFERENCES projects) WITHOUT ROWID;

    -- `injected` holds fingerprints of the lines that akw gave this session's agent, and the marks of its secrets.
    CREATE TABLE groups (id TEXT PRIMARY KEY, injected TEXT NOT NULL DEFAULT '');

    -- `origin` is live (hooks), shell (`akw group`), import or agent-knowledge.
    -- Every change raises `revision`. The segment's draft is current while `drafted_revision` equals it.
    CREATE TABLE segments (
        id INTEGER PRIMARY KEY,
        group_id TEXT NOT NULL REFERENCES groups,
        project_id TEXT REFERENCES projects,
        agent TEXT NOT NULL,
        folder TEXT NOT NULL,
        branch TEXT NOT NULL DEFAULT '',
        process TEXT NOT NULL DEFAULT '',
        origin TEXT NOT NULL DEFAULT 'live',
        started_at TEXT NOT NULL,
        latest_at TEXT NOT NULL,
        ended_at TEXT,
        recovery_kind TEXT NOT NULL DEFAULT '',
        title TEXT NOT NULL DEFAULT '',
        summary TEXT NOT NULL DEFAULT '',
        summary_revision INTEGER NOT NULL DEFAULT 0,
        compaction TEXT NOT NULL DEFAULT '',
        revision INTEGER NOT NULL DEFAULT 0,
        drafted_revision INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX segments_by_group ON segments (group_id, started_at);
    CREATE INDEX segments_undrafted ON segments (latest_at) WHERE revision > drafted_revision;

    -- `next_hash` is noted before a write and becomes `hash` after it, so a kill never looks like a person's edit.
    CREATE TABLE drafts (
        id INTEGER PRIMARY KEY,
        segment_id INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
        path TEXT NOT NULL,
        hash TEXT NOT NULL DEFAULT '',
        next_hash TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX drafts_by_segment ON drafts (segment_id);
    CREATE INDEX drafts_by_path ON drafts (path);

    -- `number` names the turn's block in its draft and never changes; `position` gives the order.
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY,
        segment_id INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
        number INTEGER NOT NULL,
        position REAL NOT NULL,
        host_id TEXT NOT NULL,
        created_at TEXT NOT NULL,
        revision INTEGER NOT NULL,
        draft_id INTEGER
    );
    CREATE UNIQUE INDEX turns_by_number ON turns (segment_id, number);
    CREATE INDEX turns_by_host_id ON turns (host_id) WHERE host_id <> '';

    CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
        kind TEXT NOT NULL,
        host_id TEXT NOT NULL,
        created_at TEXT NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX entries_by_turn ON entries (turn_id);

    CREATE TABLE edits (
        id TEXT PRIMARY KEY,
        group_id TEXT,
        page_path TEXT NOT NULL,
        tier TEXT NOT NULL,
        action TEXT NOT NULL,
        summary TEXT NOT NULL,
        created_at TEXT NOT NULL,
        actor TEXT NOT NULL DEFAULT '',
        moved_from TEXT NOT NULL DEFAULT '',
        change_id TEXT NOT NULL DEFAULT '',
        undoes TEXT NOT NULL DEFAULT '',
        after_hash TEXT NOT NULL DEFAULT '',
        before BLOB,
        after BLOB
    );
    CREATE INDEX edits_by_page ON edits (page_path);
    CREATE INDEX edits_by_change ON edits (change_id);

    -- When each archived draft was archived, or was first seen there.
    CREATE TABLE archived (path TEXT PRIMARY KEY, at TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE imported_sources (path INTEGER PRIMARY KEY, stamp INTEGER NOT NULL);
    CREATE TABLE imported_rows (row INTEGER PRIMARY KEY, owner INTEGER NOT NULL);

    -- Spool files that are stored but may not be deleted yet.
    CREATE TABLE drained (name TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    """,
    """
    -- `scripted` is 1 where a program started the session.
    ALTER TABLE segments ADD COLUMN scripted INTEGER NOT NULL DEFAULT 0;
    -- The version of the rules by which its turns were read. An import repairs a segment of an earlier one.
    ALTER TABLE segments ADD COLUMN reading INTEGER NOT NULL DEFAULT 1;
    -- How many bytes of the host's transcript hooks have looked through.
    ALTER TABLE groups ADD COLUMN read_to INTEGER NOT NULL DEFAULT 0;
    -- How often a page spoke to a session or a subagent at a tool call. Both are hashes, so that nothing is to forget.
    CREATE TABLE firings (
        page INTEGER NOT NULL, action TEXT NOT NULL, listener INTEGER NOT NULL,
        times INTEGER NOT NULL, last_at TEXT NOT NULL, PRIMARY KEY (page, action, listener)
    ) WITHOUT ROWID;
    -- The rules that a sync brought, and that no session has been told of.
    CREATE TABLE unannounced_rules (page INTEGER PRIMARY KEY);
    """,
]

READING = 2
"""Raise this when the readers of transcripts keep more, or tell speakers apart better."""
