"""Small values that akw remembers between commands. Every key of the `notes` table is named here."""

import json
from binascii import crc32
from sqlite3 import Connection, DatabaseError

AGENT_KNOWLEDGE_MIGRATED = "agent_knowledge_brought_over"
"""When agent-knowledge's data was brought over."""
FILES_ARE_UTF8 = "files_are_utf8"
"""Set in a new journal, and in one from release 0.3.0 once its pages have been saved as UTF-8."""
UPGRADE_UNTOLD = "upgrade_untold"
"""A JSON list of the lines that report that upgrade, until a command has printed them."""
SET_UP_BY = "set_up_by"
"""The version that last ran `akw setup`."""
DECISIONS_UNTOLD = "decisions_untold"
"""A JSON list of sentences on decisions that were carried out while nobody looked."""
DRAFT_TALLY = "draft_tally"
"""The serial number that tells whether the vault has gone back in time. `journal/tally.py` has its form."""
FAILURES_TOLD = "failures_told"
"""The time of the last hook failure that a briefing told of."""
PENDING_MENTIONED = "pending_mentioned"
"""The last day on which a briefing asked the agent to mention what waits for review."""
NOTHING_TICKED = "nothing_ticked"
"""A mark of the knowledge pages as they were when none of them said `still_true`."""
FORGOTTEN_AND_EDITED = "forgotten_and_edited"
"""A JSON object of the pages that were edited here and forgotten elsewhere, and whether each still waits."""
FORGOTTEN_TEXTS = "forgotten_texts"
"""The salts of the tombstones whose text has been replaced on this machine."""
EDITED_SESSIONS = "edited_sessions"
"""The keys of the session pages that were edited here and then pushed."""
IGNORED_WORKTREES = "ignored_worktrees"
"""A JSON object: by the folder of each worktree that was seen in an ignored project, its repository's folder."""
IMPORTED_BY_READING = "imported_by_reading"
"""The version of the rules by which an import last went through every host's history."""
LAST_SYNC = "last_sync"
"""A JSON list: when the vault last agreed with the remote, as text and in nanoseconds."""
SYNC_KEPT_HERE = "sync_kept_here"
"""The hashes of the paths that the last sync kept here as personal."""
SYNC_LEFT_OUT = "sync_left_out"
"""A JSON list of the remote's paths that a sync did not write on this machine."""


def group_of(host_session: str) -> str:
    """The key for the group that a host's session took over from `akw group start`."""
    return f"group of {host_session}"


def claimed_by(group_id: str) -> str:
    """The key for the host's session that took a group over."""
    return f"claimed {group_id}"


def put_session_remotes(db: Connection, group_id: str, remotes: list[str]) -> None:
    """Note the remotes that a session's transcript showed. The value is the group, so the note is erased with it."""
    db.execute("DELETE FROM notes WHERE key GLOB 'remotes *' AND value = ?", (group_id,))
    put(db, f"remotes {json.dumps([group_id, *remotes])}", group_id)


def session_remotes(db: Connection) -> dict[str, list[str]]:
    """By group, the remotes that its transcript showed."""
    rows = db.execute("SELECT key, value FROM notes WHERE key GLOB 'remotes *'")
    return {group_id: json.loads(key.removeprefix("remotes "))[1:] for key, group_id in rows}


def rewritten(edit_id: str) -> str:
    """The key for the hash that an edit's page has since akw rewrote it without another edit."""
    return f"rewritten {edit_id}"


def tombstone(path: str) -> str:
    """The key for the copy of the tombstone at this path."""
    return f"tombstone {path}"


def ignore_matched(entry: str) -> str:
    """The key that says that an `ignore` entry has covered a session. It names neither, since the entry may go."""
    return f"ignore matched {crc32(entry.encode(errors='replace')):08x}"


def get(db: Connection, key: str) -> str:
    """The value, or "" if there is none."""
    try:
        row = db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
    except UnicodeDecodeError as error:  # SQLite's message quotes a damaged schema, and this is a command's first read.
        raise DatabaseError("malformed database schema") from error
    return str(row[0]) if row else ""


def put(db: Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))


def remove(db: Connection, key: str) -> None:
    db.execute("DELETE FROM notes WHERE key = ?", (key,))


def erase_group(db: Connection, group_id: str) -> None:
    """Remove the notes that name a group."""
    db.execute("DELETE FROM notes WHERE value = ? OR key = ?", (group_id, claimed_by(group_id)))
