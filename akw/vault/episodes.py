"""An error and what mended it, as a session's page shows it. The memory of errors is rebuilt from this form."""

import re
from dataclasses import dataclass, field

from akw.markdown import escape, syntax
from akw.markdown.page import Page
from akw.vault import session_page

_COMMAND = "- **Command:** "
_EXIT_CODE = "- **Exit code:** "
_TRIED = "- **Did not help:** "
_CHANGED = "- **Mended by the command:** "
_RAN = "- **Mended by running:** "
_EDITED = "- **Mended by editing:** "
_SAID = "- **Mended after the user said:** "
_RETRIED = "- **Passed when it was run again.**"
_NOT_MENDED = "- **Not mended.**"

LABELS = (_COMMAND, _EXIT_CODE, _TRIED, _CHANGED, _RAN, _EDITED, _SAID, _RETRIED, _NOT_MENDED)


@dataclass
class Fix:
    """What came between a failure and the same job's success. With nothing in it, the job passed when run again."""

    changed: str = ""
    """The command that succeeded, if it was another."""
    ran: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    said: str = ""


@dataclass
class Episode:
    """An error, from the first time that a session met it."""

    turn: int
    command: str
    lines: list[str]
    exit_code: str = ""
    tried: list[str] = field(default_factory=list)
    """The commands after which it came again."""
    fix: Fix | None = None


def callout(episode: Episode) -> str:
    items = [_COMMAND + escape.code_span(episode.command)]
    if episode.exit_code:
        items.append(_EXIT_CODE + escape.line(episode.exit_code))
    items += [_TRIED + escape.code_span(command) for command in episode.tried]
    items += _fix_items(episode.fix) if episode.fix else [_NOT_MENDED]
    return session_page.error_callout("\n".join([escape.code("\n".join(episode.lines)), *items]))


def of_page(page: Page) -> list[Episode]:
    """The episodes on a session's page. One that a person has cut down is read as far as it goes."""
    return [episode for turn, lines in session_page.error_callouts(page) if (episode := _read(turn, lines)).lines]


def _fix_items(fix: Fix) -> list[str]:
    items = [_RAN + escape.code_span(command) for command in fix.ran]
    if fix.changed:
        items.append(_CHANGED + escape.code_span(fix.changed))
    if fix.edited:
        items.append(_EDITED + ", ".join(map(escape.code_span, fix.edited)))
    if fix.said:
        items.append(_SAID + escape.line(fix.said))
    return items or [_RETRIED]


def _read(turn: int, lines: list[str]) -> Episode:
    marked = list(syntax.lines_with_code(lines))
    prose = [line for line, is_code in marked if not is_code]

    def after(label: str) -> list[str]:
        return [line.removeprefix(label) for line in prose if line.startswith(label)]

    def code_after(label: str) -> list[str]:
        return [span[2].strip() for text in after(label) for span in re.finditer(syntax.CODE_SPAN, text)]

    fix = Fix("".join(code_after(_CHANGED)[:1]), code_after(_RAN), code_after(_EDITED), " ".join(after(_SAID)))
    return Episode(
        turn,
        command="".join(code_after(_COMMAND)[:1]),
        lines=[line for line, is_code in marked if is_code and line.strip()][1:-1],
        exit_code="".join(after(_EXIT_CODE)[:1]),
        tried=code_after(_TRIED),
        fix=fix if fix != Fix() or after(_RETRIED) else None,
    )
