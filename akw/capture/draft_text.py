"""Writing a segment up as a page, with no model."""

import hashlib
import os
import re

from akw.base.text import shorten
from akw.capture.echoes import ECHO_MARK
from akw.hosts.event import COMMAND, ERROR, FAILED_COMMAND, FILE, INTERRUPT, PROMPT, REPLY
from akw.index import stopwords
from akw.journal.sessions import Segment, Turn
from akw.markdown import escape, frontmatter, syntax
from akw.markdown.page import SUMMARY_CHARS
from akw.vault import filenames, session_page, tiers

_TITLE_CHARS = 80
_OUTCOME_CHARS = 400


def path_for(segment: Segment, turns: list[Turn]) -> str:
    """The suffix depends only on the session, so that two machines give one segment one name."""
    suffix = hashlib.sha256(f"{segment.group_id} {segment.started_at}".encode()).hexdigest()[:6]
    name = "-".join(filter(None, [segment.started_at[:10], filenames.slug(title(segment, turns), 50), suffix]))
    return f"{tiers.SESSIONS}/{filenames.slug(segment.project or '') or 'no-project'}/{name}.md"


def title(segment: Segment, turns: list[Turn]) -> str:
    text = segment.title or _request(turns) or _outcome(turns) or segment.summary
    return topic(text) or f"Session of {segment.started_at[:10]}"


def topic(text: str) -> str:
    """A message's first sentence, short and without markup."""
    sentence = re.split(r"(?<=[^\s.]{2}[.?!])\s+(?=[A-Z])|(?<=[。？！])", gist(text, 400), maxsplit=1)[0]
    return escape.plain(sentence if len(sentence) > 20 else gist(text, 400), _TITLE_CHARS).rstrip(".:。")


def could_be_a_topic(text: str) -> bool:
    """More than "hi" or "continue". Scripts with more bytes to a character say more with each."""
    return len(text) >= 12 or len(text.encode(errors="replace")) >= 18


def gist(text: str, limit: int) -> str:
    """The start of a message on one line: its prose, or its code if it has nothing else."""
    lines = list(syntax.lines_with_code(text[: limit * 20].replace(ECHO_MARK, "").split("\n")))
    prose = [re.sub(r"^\s*(?:#{1,6}|[-*>])\s+", "", line) for line, is_code in lines if not is_code]
    worded = [line for line in prose if any(map(str.isalnum, line))]
    return shorten(" ".join(worded or [line for line, _ in lines if not syntax.FENCE.match(line)]), limit)


def compose(segment: Segment, turns: list[Turn], *, continues: str = "") -> str:
    """The page for some of a segment's turns. `continues` is the path of the page that has the earlier ones."""
    heading = escape.line(title(segment, turns))
    parts = [frontmatter.render(_properties(segment, turns, continues)) + f"# {heading}", "## Summary"]
    if given := segment.summary or segment.compaction:
        parts.append(escape.block(given))
    else:
        said = (session_page.ASKED, _request(turns)), (session_page.ENDED, _outcome(turns))
        parts += [label + escape.line(gist(text, _OUTCOME_CHARS)) for label, text in said if text]
    if changed := _changed_files(segment, turns):
        parts += [session_page.FILES, "\n".join(f"- {escape.code_span(path)}" for path in changed)]
    if commands := _commands(turns):
        parts += [session_page.COMMANDS, escape.code("\n".join(commands), "sh")]
    parts.append("## Conversation")
    for turn in turns:
        parts += _turn(turn, segment.started_at[:10])
    return "\n\n".join(parts) + "\n"


def _properties(segment: Segment, turns: list[Turn], continues: str) -> dict[str, object]:
    summary = segment.summary or segment.compaction or _outcome(turns) or _request(turns)
    return {
        "summary": escape.plain(gist(summary, SUMMARY_CHARS * 2), SUMMARY_CHARS),
        "date": segment.started_at[:10],
        "project": segment.project,
        "project_id": segment.project_id,
        "agent": segment.agent,
        "branch": segment.branch or None,
        "group_id": segment.group_id,
        "session_id": segment.group_id,
        "segment_start_at": segment.started_at,
        "segment_end_at": segment.ended_at or segment.latest_at,
        "turn_count": len(turns),
        "unfinished": True if segment.ended_at is None else None,
        "recovery_kind": segment.recovery_kind or None,
        "imported": True if segment.origin == "import" else None,
        "continues": f"[[{continues.rpartition('/')[2][:-3]}]]" if continues else None,
        "tags": ["session"],
    }


def _request(turns: list[Turn]) -> str:
    prompts = [text for turn in turns[:5] for text in turn.texts(PROMPT)]
    return next((text for text in prompts if could_be_a_topic(text)), prompts[0] if prompts else "")


def _outcome(turns: list[Turn]) -> str:
    """The last reply, short of closing pleasantries."""
    ends = [
        (" ".join(turn.texts(PROMPT)), text)
        for turn in reversed(turns)
        for text in reversed(turn.texts(REPLY))
        if text != ECHO_MARK
    ]
    return next((end[1] for end in ends if not stopwords.is_small_talk(*end)), ends[0][1] if ends else "")


def _changed_files(segment: Segment, turns: list[Turn]) -> list[str]:
    folder, paths = segment.folder, [path for turn in turns for path in turn.texts(FILE)]
    # The session may have run on another system.
    is_windows = os.name == "nt" or re.match(r"[A-Za-z]:[\\/]|\\\\", folder) is not None
    if is_windows:
        folder, paths = folder.replace("\\", "/"), [path.replace("\\", "/") for path in paths]
    within = re.compile(f"^{re.escape(folder.rstrip('/'))}/", re.IGNORECASE if is_windows else 0)
    return list(dict.fromkeys(within.sub("", path) for path in paths))


def _commands(turns: list[Turn]) -> list[str]:
    marks = {COMMAND: "", FAILED_COMMAND: "  # failed"}
    ran = [entry for turn in turns for entry in turn.entries if entry.kind in marks]
    return list(dict.fromkeys(entry.text + marks[entry.kind] for entry in ran))


def _turn(turn: Turn, first_day: str) -> list[str]:
    day, time = turn.created_at[:10], turn.created_at[11:16]
    parts = [session_page.turn_heading(turn.number, f"{time} UTC" if day == first_day else f"{day} {time} UTC")]
    said = [entry for entry in turn.entries if entry.kind in (PROMPT, REPLY, ERROR, INTERRUPT)]
    if not said or said[0].kind != PROMPT:
        parts.append(f"{session_page.NO_PROMPT} {session_page.block_id(turn.number)}")
    for number, entry in enumerate(said):
        kind, text = entry.kind, entry.text
        if kind == PROMPT:
            parts += [session_page.prompt_block(text), *([session_page.block_id(turn.number)] if number == 0 else [])]
        elif kind == REPLY:
            parts.append(escape.block(text))
        else:
            parts.append(session_page.error_block(text) if kind == ERROR else session_page.INTERRUPTED)
    if said and said[-1].kind == PROMPT:
        parts.append(session_page.NO_REPLY)
    return parts
