"""The smallest history of each format: a prompt and a reply, and nothing that the format can do without."""

import contextlib
import json
import shutil
import sqlite3

import pytest
from cursor_files import chat_store, editor_database
from host_turns import read, said, stored
from transcripts import write_lines

PROMPT = "Why is the cart empty?"
REPLY = "The cookie had expired."
TASKS = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks"
CURSOR_TRANSCRIPTS = ".cursor/projects/shop/agent-transcripts"
CURSOR_GLOBAL = ".config/Cursor/User/globalStorage/state.vscdb"
CURSOR_WORKSPACE = ".config/Cursor/User/workspaceStorage/a1/state.vscdb"
BUBBLES = [{"type": 1, "text": PROMPT}, {"type": 2, "text": REPLY}]


def lines(*rows):
    return lambda path: write_lines(path, rows)


def editor(**tables):
    return lambda path: editor_database(path, **tables).close()


def database(**tables):
    """Tables that have only the columns that their rows name."""

    def write(path):
        path.parent.mkdir(parents=True)
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            for table, rows in tables.items():
                db.execute(f"CREATE TABLE {table} ({', '.join(rows[0])})")
                for row in rows:
                    values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
                    db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    return write


def with_plain_text():
    """The formats whose messages have only a string."""
    stored_bubbles = {f"bubbleId:c:{place}": bubble for place, bubble in enumerate(BUBBLES)}
    listed = {"composerData:c": {"fullConversationHeadersOnly": [{"bubbleId": "0"}, {"bubbleId": "1"}]}}
    tab = {"bubbles": [{"type": "user", "text": PROMPT}, {"type": "ai", "text": REPLY}]}
    panel = [{"say": "text", "text": PROMPT}, {"say": "completion_result", "text": REPLY}]
    spoken = ["user:", f"<user_query>{PROMPT}</user_query>", "assistant:", REPLY]
    timeline = [{"type": "user", "text": PROMPT}, {"type": "copilot", "text": REPLY}]
    yield "cursor", CURSOR_GLOBAL, editor(values=stored_bubbles | listed)
    yield "cursor", CURSOR_GLOBAL, editor(values=stored_bubbles | {"composerData:c": {"composerId": "c"}})
    yield "cursor", CURSOR_GLOBAL, editor(values={"composerData:c": {"conversation": BUBBLES}})
    yield "cursor", CURSOR_WORKSPACE, editor(items={"workbench.panel.aichat.view.aichat.chatdata": {"tabs": [tab]}})
    yield (
        "cursor",
        f"{CURSOR_TRANSCRIPTS}/c.txt",
        lines(*spoken),
    )
    yield "cline", f"{TASKS}/1/ui_messages.json", lines(panel)
    yield "copilot", ".copilot/history-session-state/s.json", lines({"timeline": timeline})


def with_content(prompt, reply):
    """The formats whose messages have content, which is a string or a list of parts."""
    user = {"role": "user", "content": prompt}
    agent = {"role": "assistant", "content": reply}
    messages = [user, agent]
    yield "cursor", ".cursor/chats/a1/c/store.db", lambda path: chat_store(path, messages)
    blobs = [{"id": each["role"], "data": each} for each in messages]
    yield "cursor", ".cursor/chats/a1/c/store.db", database(blobs=blobs)
    rows = [{"message": {"content": each["content"]}, "role": each["role"]} for each in messages]
    yield "cursor", f"{CURSOR_TRANSCRIPTS}/c/c.jsonl", lines(*rows)

    events = [{"type": f"{each['role']}.message", "data": {"content": each["content"]}} for each in messages]
    yield "copilot", ".copilot/session-state/s/events.jsonl", lines(*events)
    yield "copilot", ".copilot/history-session-state/s.json", lines({"chatMessages": messages})

    rows = [{"type": "message", "message": each} for each in messages]
    yield "pi", ".pi/agent/sessions/--shop--/s.jsonl", lines({"type": "session"}, *rows)
    yield "pi", ".pi/agent/sessions/--shop--/s.jsonl", lines(*rows)

    rows = [{"type": each["role"], "message": {"parts": each["content"]}} for each in messages]
    yield "qwen", ".qwen/projects/-shop/chats/s.jsonl", lines(*rows)
    rows = [{"type": "user", "message": user}, {"type": "assistant", "message": agent | {"role": "model"}}]
    yield "qwen", ".qwen/projects/-shop/chats/s.jsonl", lines(*rows)
    older = [{"type": "user", "content": prompt}, {"type": "qwen", "content": reply}]
    yield "qwen", ".qwen/tmp/a1/chats/session-s.json", lines({"messages": older})

    yield "cline", f"{TASKS}/1/api_conversation_history.json", lines(messages)
    yield "cline", ".cline/data/sessions/s/s.messages.json", lines({"messages": messages})
    yield "cline", ".cline/data/sessions/s/s.messages.json", lines(messages)

    by_kind = {"user": {"text": prompt} if prompt == PROMPT else {"content": prompt}, "assistant": {"content": reply}}
    rows = [{"id": kind, "session_id": "ses_1", "type": kind, "data": data} for kind, data in by_kind.items()]
    for table in ("session_v2", "session"):
        tables = {table: [{"id": "ses_1"}], "session_message": rows}
        yield "opencode", ".local/share/opencode/opencode.db", database(**tables)
    exported = {"info": {"id": "ses_1"}, "messages": [{"type": kind} | data for kind, data in by_kind.items()]}
    yield "opencode", ".local/share/opencode/storage/session/shop/ses_1.json", lines(exported)


HISTORIES = [
    *with_plain_text(),
    *with_content(PROMPT, REPLY),
    *with_content([{"type": "text", "text": PROMPT}], [{"type": "text", "text": REPLY}]),
]


@pytest.mark.parametrize(("host", "place", "write"), HISTORIES)
def test_the_smallest_history_gives_its_prompt_and_its_reply(home, host, place, write):
    path = home.folder / place
    write(path)
    copy = shutil.copytree(path.parent, home.root / "copy")
    expected = [[("prompt", PROMPT), ("reply", REPLY)]]

    for arguments in (["--dry-run", copy / path.name], ["--dry-run", copy], []):
        imported = home.json("import", *arguments)
        assert (imported["by_host"], imported["skipped"]) == ({host: 1}, []), arguments

    assert stored(home) == said(read(host, copy / path.name)) == expected
