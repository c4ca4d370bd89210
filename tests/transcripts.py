"""Writing transcripts as the hosts would, and reading back what was imported."""

import json
import uuid


def write_lines(path, rows):
    """Write each row as a line of JSON. A string is written as it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return path


def claude_rows(session_id, cwd, messages, day="2026-05-04"):
    """Rows as Claude Code 1.x wrote them. A message is a role, its content, and optionally more fields."""
    for number, (role, content, *more) in enumerate(messages):
        blocks = [{"type": "text", "text": content}] if role == "assistant" and isinstance(content, str) else content
        hours, seconds = divmod(number, 3600)
        row = {
            "type": role,
            "message": {"role": role, "content": blocks},
            "sessionId": session_id,
            "cwd": str(cwd),
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{session_id} {number}")),
            "timestamp": f"{day}T{9 + hours % 12:02}:{seconds // 60:02}:{seconds % 60:02}.000Z",
        }
        yield row | dict(*more)


def claude_transcript(home, session_id, *texts, cwd=None, day="2026-05-04"):
    """Prompts and replies in turn, in the place where Claude Code keeps them."""
    messages = [("assistant" if number % 2 else "user", text) for number, text in enumerate(texts)]
    path = home.folder / f".claude/projects/-shop/{session_id}.jsonl"
    return write_lines(path, claude_rows(session_id, cwd or home.project, messages, day))


def turns(home, group):
    """The prompt and the reply of each turn that is stored for a group."""
    return [(row["request"], row["response"]) for row in home.json("group", "turns", group) if row["kind"] == "turn"]
