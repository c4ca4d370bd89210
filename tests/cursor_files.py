"""Writing Cursor's files, in the formats that its docs and open readers describe. None was recorded from Cursor."""

import contextlib
import hashlib
import json
import re
import sqlite3

from transcripts import write_lines


def editor_database(path, items=(), values=()):
    """A `state.vscdb`. Returns its connection, and so its log stays beside it until that is closed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    for table, rows in (("ItemTable", items), ("cursorDiskKV", values)):
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        for key, value in dict(rows).items():
            stored = json.dumps(value).encode() if isinstance(value, dict) else value
            db.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, stored))
    return db


def composer(composer_id, bubbles, **fields):
    """A conversation's values. The keys of its bubbles sort against their order."""
    by_id = {f"b{99 - number}": bubble for number, bubble in enumerate(bubbles)}
    headers = [{"bubbleId": bubble_id, "type": bubble["type"]} for bubble_id, bubble in by_id.items()]
    values = {f"bubbleId:{composer_id}:{bubble_id}": by_id[bubble_id] for bubble_id in sorted(by_id)}
    return values | {f"composerData:{composer_id}": {"fullConversationHeadersOnly": headers} | fields}


def tool_bubble(name, params, result=None, **state):
    call_id = hashlib.md5(repr((params, result)).encode()).hexdigest()
    call = {"name": name, "toolCallId": call_id, "params": json.dumps(params), "result": json.dumps(result or {})}
    return {"type": 2, "text": "", "toolFormerData": {"status": "completed"} | call | state}


def chat_store(path, messages, archived=(), **details):
    """A `store.db`, whose blobs are stored against their order."""
    blobs = {}

    def field(number, data):
        digest = hashlib.sha256(data).digest()
        blobs[digest.hex()] = data
        return bytes([number << 3 | 2, len(digest)]) + digest

    def listed(rows):
        return b"".join(field(1, json.dumps(row).encode()) for row in rows)

    listed([sent("A prompt that was rolled back")])
    root = listed(messages) + b"\x50\x81\x01" + (field(13, listed(archived)) if archived else b"")
    details["latestRootBlobId"] = field(1, root)[2:].hex()
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB)")
        db.execute("CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)")
        db.executemany("INSERT INTO blobs VALUES (?, ?)", reversed(blobs.items()))
        db.execute("INSERT INTO meta VALUES ('0', ?)", (json.dumps(details).encode().hex(),))
    return path


def sent(prompt, time="11:00 AM"):
    """A prompt as the model is sent it."""
    attached = "<attached_files>\n<user_query>Text of a file</user_query>\n</attached_files>"
    heading = f"<timestamp>Monday, May 4, 2026, {time} (UTC+2)</timestamp>"
    return said(f"{attached}\n{heading}\n<user_query>\n{prompt}\n</user_query>") | {"role": "user"}


def said(words):
    return {"role": "assistant", "content": [{"type": "text", "text": words}]}


def called(name, arguments, shown, **output):
    """A call and its result, as the command line stores them."""
    call = {"toolCallId": hashlib.md5(repr((arguments, shown)).encode()).hexdigest(), "toolName": name}
    options = {"cursor": {"highLevelToolCallResult": {"output": output}}}
    return [
        {"role": "assistant", "content": [call | {"type": "tool-call", "args": arguments}]},
        {"role": "tool", "content": [call | {"type": "tool-result", "result": shown}], "providerOptions": options},
    ]


def transcripts_folder(home, project):
    return home.folder / ".cursor/projects" / re.sub(r"[^A-Za-z0-9]+", "-", str(project))[1:] / "agent-transcripts"


def transcript(home, chat_id, messages, project=None):
    """The transcript of these messages, which has no results and no ids."""

    def part_of(part):
        return part if part["type"] == "text" else {"type": "tool_use", "name": part["toolName"], "input": part["args"]}

    kept = [message for message in messages if message["role"] != "tool"]
    rows = [{"role": each["role"], "message": {"content": list(map(part_of, each["content"]))}} for each in kept]
    path = transcripts_folder(home, project or home.project) / chat_id / f"{chat_id}.jsonl"
    return write_lines(path, [*rows, {"type": "turn_ended", "status": "success"}])
