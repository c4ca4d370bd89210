"""The layout of a session's page: how it is written, and how its turns are read back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base.source import is_in_source
from akw.hosts import event
from akw.markdown import escape, syntax
from akw.markdown.page import Page

USER, AGENT, OTHER, SUMMARY, DETAIL, LAYOUT = "user", "agent", "other", "summary", "detail", "layout"
"""What a line of the page is: the user's words, the agent's reply, anything else that was said, the summary, a file
or command, or the page's own furniture."""

SUMMARY_HEADING = "## Summary"
ALONG_THE_WAY = "## What the user said along the way"
FILES = "## Files changed"
COMMITS = "## Commits and pull requests"
CONVERSATION = "## Conversation"
COMPACTED = "## Compaction"
ASKED = "**Asked:** "
RESULT = "**Result:** "
LATER = "**Later:** "
OPEN = "**Open:** "
SCRIPTED = "*A script started this session.*"
NO_PROMPT = "*No prompt was recorded.*"
INTERRUPTED = "*Interrupted.*"
NO_REPLY = "*No reply was recorded.*"
UNDONE = "*This turn was rolled back.*"
REFUSED = "*Refused:* "
ERROR_MARK = "> [!bug] Error"

COMMAND_NOTES = {
    event.COMMAND: "",
    event.FAILED_COMMAND: "  # failed",
    event.REFUSED_COMMAND: "  # refused",
    event.INTERRUPTED_COMMAND: "  # interrupted",
    event.UNKNOWN_COMMAND: "  # outcome unknown",
}
"""What follows a command, by its kind."""
ERROR_NOTE = "  # printed an error"
EXIT_NOTE = ", exit code "

# What a callout can hold, beside the kinds of entries.
HANDED_IN = "handed_in"
REMARKS = "remarks"
COMMANDS = "commands"
EPISODE = "episode"

# For each of those: the callout's first line, and what the lines below it are. A `-` folds the callout.
_CALLOUTS = {
    event.PROMPT: ("> [!question] User", USER),
    event.ANSWER: ("> [!question] User, answering", USER),
    event.REASON: ("> [!question] User, refusing", USER),
    HANDED_IN: ("> [!question] Prompt handed in by an agent", USER),
    REMARKS: ("> [!note]- The agent's remarks as it worked", AGENT),
    event.QUESTION: ("> [!note] The agent asked", OTHER),
    event.PLAN: ("> [!todo]- The agent's plan", OTHER),
    event.APPROVED_PLAN: ("> [!todo]- The agent's plan, approved", OTHER),
    event.PEER: ("> [!info] From another agent", OTHER),
    event.ATTACHED: ("> [!info]- Sent with the prompt", OTHER),
    event.COMPACTION: ("> [!abstract]- The host's summary at a compaction", OTHER),
    event.ERROR: ("> [!failure] The host reported an error", OTHER),
    COMMANDS: ("> [!example]- Commands", DETAIL),
    EPISODE: (ERROR_MARK, DETAIL),
}
_KIND_OF_CALLOUT = {opening: kind for kind, (opening, _) in _CALLOUTS.items()}
_SPEAKERS = {
    **dict.fromkeys((event.PROMPT, event.ANSWER, event.REASON), "User"),
    **dict.fromkeys((HANDED_IN, event.PEER), "Another agent"),
    **dict.fromkeys((event.COMPACTION, event.ERROR), "Host"),
    event.ATTACHED: "Attached",
}
"""Who wrote a callout, where that is not the agent."""

# Pages from release 0.3.0 have these two.
_OLD_COMMANDS = "## Commands run"
_OLD_RESULT = "**Ended:** "

_SECTIONS = {
    SUMMARY_HEADING: SUMMARY,
    ALONG_THE_WAY: LAYOUT,  # It only repeats the turns.
    FILES: DETAIL,
    COMMITS: DETAIL,
    _OLD_COMMANDS: DETAIL,
    CONVERSATION: AGENT,
    COMPACTED: DETAIL,
}
_LABELS = (ASKED, RESULT, LATER, OPEN, _OLD_RESULT)
_NOTES = {INTERRUPTED: event.INTERRUPT, UNDONE: event.UNDONE, NO_REPLY: "", SCRIPTED: ""}
_FURNITURE = ("^turn-", NO_PROMPT, *_NOTES, REFUSED, "# ")
_TURN = re.compile(r"### Turn (\d+)(?: · .*)?")
_TIMED_TURN = r"\n### Turn (\d{1,9}) · (?:(\d{4}-\d\d-\d\d) )?(\d\d:\d\d) UTC(?=\n|$)"

FIXED_LINES = (*_SECTIONS, *_KIND_OF_CALLOUT, *_NOTES)
"""The lines of the layout that are the same on every page. Forgetting leaves them as they are."""
FIXED_STARTS = (*_LABELS, NO_PROMPT, REFUSED)
"""Likewise, the labels with which a line may start."""
COMMAND_END = rf"(?:{'|'.join(filter(None, [*COMMAND_NOTES.values(), ERROR_NOTE]))})(?:{EXIT_NOTE}-?\d+)?(?=\r?$)"
"""The notes with which a command's line may end."""
TURN_LINK = r"\[\[#\^turn-\d+\|Turn \d+\]\]"
"""What `turn_link` writes."""


def block_id(number: int) -> str:
    """The id by which a link names a turn."""
    return f"^turn-{number}"


def turn_link(number: int) -> str:
    """A link to a turn of the same page."""
    return f"[[#{block_id(number)}|Turn {number}]]"


def turn_heading(number: int, when: str) -> str:
    return f"### Turn {number} · {when}"


def callout(kind: str, text: str) -> str:
    """Someone's words under the label for their kind, escaped so that they stay text."""
    return _quoted(kind, escape.block(text))


def commands_callout(commands: list[str]) -> str:
    return _quoted(COMMANDS, escape.code("\n".join(commands), "sh"))


def error_callout(markdown: str) -> str:
    return _quoted(EPISODE, markdown)


def is_captured(page: Page) -> bool:
    """Whether akw laid this page out. Other session pages are ordinary markdown."""
    return bool(page.get("session_id")) and "\n## Conversation\n" in page.text and not is_in_source(page.path)


def turn_times(page: Page) -> dict[int, str]:
    """When each turn began, by its number, as `clock.stamp` writes it."""
    headings = re.findall(_TIMED_TURN, page.text)
    if str(len(headings)) != page.get("turn_count"):  # Someone may have quoted a heading in a block of code.
        prose = [line for line, is_code in syntax.lines_with_code(page.body.split("\n")) if not is_code]
        headings = re.findall(_TIMED_TURN, "\n".join(prose))
    first_day = page.get("segment_start_at")[:10] or page.date
    return {int(turn): f"{day or first_day}T{time}:00.000000Z" for turn, day, time in headings if day or first_day}


def read_lines(page: Page) -> Iterator[tuple[str, int, str]]:
    """For each line of the body: what it is, its turn's number (0 outside the turns), and its text as it was said."""
    for role, _, turn, text in _read_lines(page):
        yield role, turn, text


def _read_lines(page: Page) -> Iterator[tuple[str, str, int, str]]:
    """As `read_lines`, with the line's kind second: that of its callout or note, or else ""."""
    section = DETAIL
    turn = 0
    kind = ""
    for line, is_code in syntax.lines_with_code(page.body.split("\n")):
        if not line.startswith(">"):
            kind = ""
        if not line:
            yield section, "", turn, ""
        elif kind:
            quoted = line[2:]
            said = quoted.replace(syntax.INVISIBLE_BREAK, "") if is_code else syntax.unescape(quoted)
            yield _CALLOUTS[kind][1], kind, turn, said
        elif is_code:
            yield section, "", turn, line.replace(syntax.INVISIBLE_BREAK, "")
        elif line in _KIND_OF_CALLOUT:
            kind = _KIND_OF_CALLOUT[line]
            yield LAYOUT, kind, turn, ""
        elif line in _SECTIONS:
            section = _SECTIONS[line]
            turn = 0 if line == COMPACTED else turn
            yield LAYOUT, "", turn, ""
        elif line.startswith("### Turn ") and (match := _TURN.fullmatch(line)):
            section = AGENT
            turn = int(match[1])
            yield LAYOUT, "", turn, ""
        elif line.startswith(_FURNITURE) or (section == SUMMARY and line.startswith(_LABELS)):
            yield LAYOUT, _NOTES.get(line, ""), turn, ""
        elif section == LAYOUT and re.match(f"- {TURN_LINK}", line):
            yield LAYOUT, "", turn, ""
        else:  # A person may have written under any heading.
            yield DETAIL if section == LAYOUT else section, "", turn, syntax.unescape(line)


def as_said(line: str) -> str:
    """One line of a session's page, taken alone, without the page's furniture or escapes."""
    if line.startswith((*_FURNITURE, "### Turn ", "- [[#^turn-")) or line in FIXED_LINES:
        return ""
    return syntax.unescape(line[2:] if line.startswith(">") else line)


def speakers_of(lines: list[str], first: int) -> list[str]:
    """Who wrote each of a conversation's lines from number `first` on, counted from 0: a label such as "User"."""
    start = first
    while start and lines[start].startswith(">") and lines[start] not in _KIND_OF_CALLOUT:
        start -= 1
    kind = ""
    speakers = []
    for line in lines[start:]:
        kind = _KIND_OF_CALLOUT.get(line, kind) if line.startswith(">") else ""
        speakers.append(_SPEAKERS.get(kind, "Agent"))
    return speakers[first - start :]


@dataclass
class Said:
    """One message on a page."""

    speaker: str
    """USER, AGENT, OTHER or SUMMARY."""
    kind: str
    """The kind of entry that it was, or HANDED_IN or REMARKS."""
    turn: int
    lines: list[str] = field(default_factory=list)

    @property
    def author(self) -> str:
        """Who is known to have written it."""
        is_the_agents = self.kind in (HANDED_IN, event.QUESTION, *event.PLANS)
        return AGENT if is_the_agents else self.speaker

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def messages(page: Page) -> list[Said]:
    """The summary, if one was given, then what was said, in order. An interrupt or a rollback has no text."""
    found: list[Said] = []
    current: Said | None = None
    for role, kind, turn, text in _read_lines(page):
        if role == LAYOUT and kind and kind not in (COMMANDS, EPISODE):
            current = Said(_CALLOUTS[kind][1] if kind in _CALLOUTS else OTHER, kind, turn)
            found.append(current)
        elif role in (LAYOUT, DETAIL):
            continue
        elif current and current.turn == turn and (kind or not text.strip() or current.kind == _plain_kind(role)):
            current.lines.append(text)
        elif text.strip():
            current = Said(role, _plain_kind(role), turn, [text])
            found.append(current)
    return found


def _plain_kind(role: str) -> str:
    """The kind of a message that stands in no callout."""
    return event.SUMMARY if role == SUMMARY else event.REPLY


def as_dialogue(page: Page) -> str:
    """A session as `Human:` and `Agent:` paragraphs, for a model. A page that akw did not lay out is given as it is."""
    if not is_captured(page):
        return page.body
    labels = {USER: "Human", AGENT: "Agent"}
    return "\n\n".join(f"{labels[said.author]}: {said.text}" for said in messages(page) if said.author in labels)


def error_callouts(page: Page) -> list[tuple[int, list[str]]]:
    """The turn and the lines of each error's callout."""
    return _callouts(page, EPISODE)


def commands(page: Page) -> list[str]:
    """The lines of all the commands, each with its note. A command may take several."""
    return [line for _, lines in _callouts(page, COMMANDS) for line in lines[1:-1]]


def _callouts(page: Page, wanted: str) -> list[tuple[int, list[str]]]:
    found: list[tuple[int, list[str]]] = []
    for role, kind, turn, text in _read_lines(page):
        if kind == wanted and role == LAYOUT:
            found.append((turn, []))
        elif kind == wanted:
            found[-1][1].append(text)
    return found


def labelled(page: Page, label: str) -> list[str]:
    """What the page's summary says after a label such as RESULT, on each line that has it."""
    head = page.body.partition(f"\n{CONVERSATION}\n")[0]
    return [syntax.unescape(line.removeprefix(label)) for line in head.split("\n") if line.startswith(label)]


def changed_files(page: Page) -> list[str]:
    """The paths that the page lists under "Files changed"."""
    head = page.text.partition("\n## Conversation\n")[0]
    _, heading, below = head.rpartition(f"\n{FILES}\n")
    if not heading:
        return []
    section = below.partition("\n## ")[0]
    return [line[2:].strip(f"` {syntax.INVISIBLE_BREAK}") for line in section.split("\n") if line.startswith("- `")]


def _quoted(kind: str, markdown: str) -> str:
    return _CALLOUTS[kind][0] + "".join(f"\n> {line}" if line else "\n>" for line in markdown.split("\n"))
