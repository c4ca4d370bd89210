"""The name and the text of a segment's draft, made from its turns with no model."""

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
_SLUG_CHARS = 50
_GIST_CHARS = 400
_SHORT_SENTENCE_CHARS = 20  # A first sentence this short says too little to be the topic alone.
_OPENING_TURNS = 5  # The request is looked for in these.

_SENTENCE_BREAK = r"(?<=[^\s.]{2}[.?!])\s+(?=[A-Z])|(?<=[。？！])"
_LINE_MARKER = r"^\s*(?:#{1,6}|[-*>])\s+"
_WINDOWS_ROOT = r"[A-Za-z]:[\\/]|\\\\"


def path_for(segment: Segment, turns: list[Turn]) -> str:
    """The path of a segment's draft. Its suffix depends only on the segment, so two machines give it one name."""
    folder = filenames.slug(segment.project or "") or "no-project"
    words = filenames.slug(title(segment, turns), _SLUG_CHARS)
    suffix = hashlib.sha256(f"{segment.group_id} {segment.started_at}".encode()).hexdigest()[:6]
    name = "-".join(filter(None, [_day(segment.started_at), words, suffix]))
    return f"{tiers.SESSIONS}/{folder}/{name}.md"


def title(segment: Segment, turns: list[Turn]) -> str:
    """The title of a segment's draft: the host's, or else the topic of what was said."""
    text = segment.title or _request(turns) or _outcome(turns) or segment.summary
    return topic(text) or f"Session of {_day(segment.started_at)}"


def topic(text: str) -> str:
    """A message's first sentence, short and without markup."""
    start = gist(text, _GIST_CHARS)
    sentence = re.split(_SENTENCE_BREAK, start, maxsplit=1)[0]
    chosen = sentence if len(sentence) > _SHORT_SENTENCE_CHARS else start
    return escape.plain(chosen, _TITLE_CHARS).rstrip(".:。")


def could_be_a_topic(text: str) -> bool:
    """Whether a message says more than "hi" or "continue". Scripts with more bytes to a character need fewer."""
    return len(text) >= 12 or len(text.encode(errors="replace")) >= 18


def gist(text: str, limit: int) -> str:
    """The start of a message on one line: its prose, or its code if it has nothing else."""
    start = text[: limit * 20].replace(ECHO_MARK, "")
    lines = list(syntax.lines_with_code(start.split("\n")))
    prose = [re.sub(_LINE_MARKER, "", line) for line, is_code in lines if not is_code]
    kept = [line for line in prose if any(map(str.isalnum, line))]
    if not kept:
        kept = [line for line, _ in lines if not syntax.FENCE.match(line)]
    return shorten(" ".join(kept), limit)


def compose(segment: Segment, turns: list[Turn], *, continues: str = "") -> str:
    """The page for some of a segment's turns. `continues` is the path of the page that has the earlier ones."""
    head = frontmatter.render(_properties(segment, turns, continues))
    heading = escape.line(title(segment, turns))
    blocks = [f"{head}# {heading}", "## Summary", *_summary_blocks(segment, turns)]
    if changed := _changed_files(segment, turns):
        blocks += [session_page.FILES, "\n".join(f"- {escape.code_span(path)}" for path in changed)]
    if commands := _commands(turns):
        blocks += [session_page.COMMANDS, escape.code("\n".join(commands), "sh")]
    blocks.append("## Conversation")
    first_day = _day(segment.started_at)
    for turn in turns:
        blocks.append(_turn_heading(turn, first_day))
        blocks += _turn_blocks(turn)
    return "\n\n".join(blocks) + "\n"


def _properties(segment: Segment, turns: list[Turn], continues: str) -> dict[str, object]:
    """The page's frontmatter. A property that is None is left out."""
    summary = segment.summary or segment.compaction or _outcome(turns) or _request(turns)
    earlier_name = continues.rpartition("/")[2].removesuffix(".md")
    return {
        "summary": escape.plain(gist(summary, SUMMARY_CHARS * 2), SUMMARY_CHARS),
        "date": _day(segment.started_at),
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
        "continues": f"[[{earlier_name}]]" if continues else None,
        "tags": ["session"],
    }


def _summary_blocks(segment: Segment, turns: list[Turn]) -> list[str]:
    """The summary that the agent or its host gave, or else what was asked and how it ended."""
    if given := segment.summary or segment.compaction:
        return [escape.block(given)]
    blocks = []
    if request := _request(turns):
        blocks.append(session_page.ASKED + escape.line(gist(request, _GIST_CHARS)))
    if outcome := _outcome(turns):
        blocks.append(session_page.ENDED + escape.line(gist(outcome, _GIST_CHARS)))
    return blocks


def _request(turns: list[Turn]) -> str:
    """The first opening prompt that could be a topic, or else the very first."""
    prompts = [text for turn in turns[:_OPENING_TURNS] for text in turn.texts(PROMPT)]
    for prompt in prompts:
        if could_be_a_topic(prompt):
            return prompt
    return prompts[0] if prompts else ""


def _outcome(turns: list[Turn]) -> str:
    """The last reply that is not small talk, or else the very last."""
    last_reply = ""
    for turn in reversed(turns):
        prompt = " ".join(turn.texts(PROMPT))
        for reply in reversed(turn.texts(REPLY)):
            if reply == ECHO_MARK:
                continue
            if not stopwords.is_small_talk(prompt, reply):
                return reply
            last_reply = last_reply or reply
    return last_reply


def _changed_files(segment: Segment, turns: list[Turn]) -> list[str]:
    """Each file that was changed, once, and relative to the session's folder if it is inside that."""
    folder = segment.folder
    paths = [path for turn in turns for path in turn.texts(FILE)]
    # The session may have run on another system.
    is_windows = os.name == "nt" or re.match(_WINDOWS_ROOT, folder) is not None
    if is_windows:
        folder = folder.replace("\\", "/")
        paths = [path.replace("\\", "/") for path in paths]
    folder_prefix = re.compile(f"^{re.escape(folder.rstrip('/'))}/", re.IGNORECASE if is_windows else 0)
    return list(dict.fromkeys(folder_prefix.sub("", path) for path in paths))


def _commands(turns: list[Turn]) -> list[str]:
    """Each command that was run, once, with a comment on those that failed."""
    commands = []
    for turn in turns:
        for entry in turn.entries:
            if entry.kind == COMMAND:
                commands.append(entry.text)
            elif entry.kind == FAILED_COMMAND:
                commands.append(f"{entry.text}  # failed")
    return list(dict.fromkeys(commands))


def _turn_heading(turn: Turn, first_day: str) -> str:
    day = _day(turn.created_at)
    time = turn.created_at[11:16]
    return session_page.turn_heading(turn.number, f"{time} UTC" if day == first_day else f"{day} {time} UTC")


def _turn_blocks(turn: Turn) -> list[str]:
    """What was said in a turn, in order. The id that links point at follows its opening prompt."""
    said = [entry for entry in turn.entries if entry.kind in (PROMPT, REPLY, ERROR, INTERRUPT)]
    block_id = session_page.block_id(turn.number)
    blocks = []
    if not said or said[0].kind != PROMPT:
        blocks.append(f"{session_page.NO_PROMPT} {block_id}")
    for position, entry in enumerate(said):
        if entry.kind == PROMPT:
            blocks.append(session_page.prompt_block(entry.text, from_agent=not entry.is_from_user))
            if position == 0:
                blocks.append(block_id)
        elif entry.kind == REPLY:
            blocks.append(escape.block(entry.text))
        elif entry.kind == ERROR:
            blocks.append(session_page.error_block(entry.text))
        else:
            blocks.append(session_page.INTERRUPTED)
    if said and said[-1].kind == PROMPT:
        blocks.append(session_page.NO_REPLY)
    return blocks


def _day(timestamp: str) -> str:
    return timestamp[:10]
