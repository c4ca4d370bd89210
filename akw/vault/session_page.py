"""The layout of a session's page: how it is written, and how its turns are read back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.markdown import escape, syntax
from akw.markdown.page import Page

USER, AGENT, SUMMARY, DETAIL, LAYOUT = "user", "agent", "summary", "detail", "layout"
"""What a line of the page is: something said, the summary, a file or command, or the page's own furniture."""

ASKED = "**Asked:** "
ENDED = "**Ended:** "
NO_PROMPT = "*No prompt was recorded.*"
INTERRUPTED = "*Interrupted.*"
NO_REPLY = "*No reply was recorded.*"
FILES = "## Files changed"
COMMANDS = "## Commands run"

_CALLOUT = "> [!question] User"
_AGENT_CALLOUT = "> [!question] Prompt handed in by an agent"
_AGENT_PROMPT = "agent_prompt"
_ERROR_CALLOUT = "> [!failure] The host reported an error"
_FURNITURE = ("^turn-", NO_PROMPT, INTERRUPTED, NO_REPLY, _ERROR_CALLOUT, "# ")
_TURN = re.compile(r"### Turn (\d+)(?: · .*)?")
_SECTIONS = {"## Summary": SUMMARY, FILES: DETAIL, COMMANDS: DETAIL, "## Conversation": AGENT}

FIXED_LINES = (*_SECTIONS, _CALLOUT, _AGENT_CALLOUT, _ERROR_CALLOUT, INTERRUPTED, NO_REPLY)
"""The lines of the layout that are the same on every page. Forgetting leaves them as they are."""
FIXED_STARTS = (ASKED, ENDED, NO_PROMPT)
"""Likewise, the labels with which a line may start."""


def block_id(number: int) -> str:
    """The id by which a link names a turn."""
    return f"^turn-{number}"


def turn_heading(number: int, when: str) -> str:
    return f"### Turn {number} · {when}"


def prompt_block(text: str, *, from_agent: bool = False) -> str:
    """A prompt as a callout, escaped so that it stays text. The callout says if an agent handed it in."""
    return _callout(_AGENT_CALLOUT if from_agent else _CALLOUT, text)


def error_block(text: str) -> str:
    """A host's error as a callout, escaped so that it stays text."""
    return _callout(_ERROR_CALLOUT, text)


def is_captured(page: Page) -> bool:
    """Whether akw laid this page out. Other session pages are ordinary markdown."""
    return bool(page.get("session_id")) and "\n## Conversation\n" in page.text


def read_lines(page: Page) -> Iterator[tuple[str, int, str]]:
    """For each line of the body: what it is, its turn's number (0 before the first), and its text as it was said."""
    for kind, turn, text in _read_lines(page):
        yield USER if kind == _AGENT_PROMPT else kind, turn, text


def _read_lines(page: Page) -> Iterator[tuple[str, int, str]]:
    """As `read_lines`, but a prompt that an agent handed in is a kind of its own."""
    section = LAYOUT
    turn = 0
    in_prompt = False
    prompt_kind = USER
    for line, is_code in syntax.lines_with_code(page.body.split("\n")):
        in_prompt = in_prompt and line.startswith(">")
        if not line:
            yield DETAIL if section == LAYOUT and not is_code else section, turn, ""
        elif in_prompt:
            quoted = line[2:]
            yield prompt_kind, turn, quoted.replace(syntax.INVISIBLE_BREAK, "") if is_code else syntax.unescape(quoted)
        elif is_code:
            yield section, turn, line.replace(syntax.INVISIBLE_BREAK, "")
        elif line in (_CALLOUT, _AGENT_CALLOUT):
            prompt_kind = USER if line == _CALLOUT else _AGENT_PROMPT
            in_prompt = True
            yield LAYOUT, turn, ""
        elif line in _SECTIONS:
            section = _SECTIONS[line]
            yield LAYOUT, turn, ""
        elif line.startswith("### Turn ") and (match := _TURN.fullmatch(line)):
            section = AGENT
            turn = int(match[1])
            yield LAYOUT, turn, ""
        elif line.startswith(_FURNITURE) or (section == SUMMARY and line.startswith((ASKED, ENDED))):
            yield LAYOUT, turn, ""
        else:
            yield DETAIL if section == LAYOUT else section, turn, syntax.unescape(line)


def as_said(line: str) -> str:
    """One line of a session's page, taken alone, without the page's furniture or escapes."""
    if line.startswith((*_FURNITURE, _CALLOUT, _AGENT_CALLOUT, "### Turn ")) or line in _SECTIONS:
        return ""
    return syntax.unescape(line[2:] if line.startswith(">") else line)


@dataclass
class Said:
    """All that one side said in one turn."""

    speaker: str
    turn: int
    lines: list[str] = field(default_factory=list)
    from_agent: bool = False
    """Whether this is a prompt that an agent handed in."""

    @property
    def author(self) -> str:
        """Who is known to have written it."""
        return AGENT if self.from_agent else self.speaker

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def messages(page: Page) -> list[Said]:
    """The summary, if one was given, then what was said, in order."""
    found: list[Said] = []
    for kind, turn, text in _read_lines(page):
        from_agent = kind == _AGENT_PROMPT
        speaker = USER if from_agent else kind
        if speaker not in (USER, AGENT, SUMMARY):
            continue
        if found and (found[-1].speaker, found[-1].turn, found[-1].from_agent) == (speaker, turn, from_agent):
            found[-1].lines.append(text)
        elif text.strip():
            found.append(Said(speaker, turn, [text], from_agent))
    return found


def as_dialogue(page: Page) -> str:
    """A session as `Human:` and `Agent:` paragraphs, for a model. A page that akw did not lay out is given as it is."""
    if not is_captured(page):
        return page.body
    labels = {USER: "Human", AGENT: "Agent"}
    return "\n\n".join(f"{labels[said.author]}: {said.text}" for said in messages(page) if said.speaker in labels)


def changed_files(page: Page) -> list[str]:
    """The paths that the page lists under "Files changed"."""
    head = page.text.partition("\n## Conversation\n")[0]
    _, heading, below = head.rpartition(f"\n{FILES}\n")
    if not heading:
        return []
    section = below.partition("\n## ")[0]
    return [line[2:].strip(f"` {syntax.INVISIBLE_BREAK}") for line in section.split("\n") if line.startswith("- `")]


def _callout(opening: str, text: str) -> str:
    return opening + "".join(f"\n> {line}" if line else "\n>" for line in escape.block(text).split("\n"))
