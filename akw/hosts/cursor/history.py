"""Cursor's history: the editor's databases, the command line's, and the transcripts that both write."""

import os
import re
from collections.abc import Iterator

from akw.base import foreign_sqlite
from akw.hosts.contract import TranscriptFiles
from akw.hosts.cursor import chat_store, chats, editor, transcripts
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Skip
from akw.hosts.transcript import Step

FILES = TranscriptFiles(suffixes=(".vscdb", ".db", ".jsonl", ".txt"), skipped_folders=(transcripts.SUBAGENTS,))

_TABLES = re.compile(r'(?i)CREATE TABLE "?(?:cursorDiskKV|blobs"? ?\(\s*id TEXT[^,]*,\s*data BLOB)')


def places() -> list[str]:
    found = []
    for user_folder in chats.editor_folders():
        found += [os.path.join(user_folder, "globalStorage", editor.NAME), *editor.workspace_databases(user_folder)]
    for home in chats.command_line_folders():
        found += matching(home, f"chats/*/*/{chats.STORE}")
        found += matching(home, f"projects/*/{transcripts.FOLDER}")
    return found


def recognises(path: str, head: str) -> bool:
    if head.startswith("SQLite format 3"):  # The tables of a new database may be only in its log.
        return path.lower().endswith(".vscdb") or os.path.basename(path) == chats.STORE or bool(_TABLES.search(head))
    return transcripts.recognises(path, head)


def read(path: str, skip: Skip) -> Iterator[Step]:
    if path.lower().endswith((".jsonl", ".txt")):
        yield from transcripts.read(path, skip)
        return
    with foreign_sqlite.opened(path) as db:
        is_one_chat = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'blobs'").fetchone()
        reader = chat_store.read if is_one_chat else editor.read
        yield from reader(db, path, skip)
