"""What became of a turn on a session's page: whether the user corrected it, or it was rolled back."""

from dataclasses import replace
from typing import NamedTuple

from akw.base.text import clean, shorten
from akw.hosts import event
from akw.markdown.page import Page
from akw.vault import session_page

CORRECTION_CHARS = 280

_TURNS_READ = 4  # A correction comes in the turn or soon after it, so the rest of a long page is not parsed.
_HEADING = "\n### Turn "
_USER_CALLOUT = "\n> [!question] User"


class Fate(NamedTuple):
    is_undone: bool = False
    correction: str | None = None
    """The start of what the user said against it."""
    correction_turn: int | None = None


def fate_of(page: Page, turn: int) -> Fate:
    """What became of a turn. Of several corrections, it gives the first from a later turn, or else the last."""
    if not turn:
        return Fate()
    part = _from_turn(page, turn)
    if turn in undone_turns(part):
        return Fate(is_undone=True)
    _, _, after_opening = part.body.partition("\n> [!")
    if _USER_CALLOUT not in after_opening:
        return Fate()
    from akw.capture import outline

    against = [remark for remark in outline.of_page(part).remarks if remark.corrects == turn]
    if not against:
        return Fate()
    remark = next((remark for remark in against if remark.turn > turn), against[-1])
    return Fate(correction=shorten(clean(remark.text), CORRECTION_CHARS), correction_turn=remark.turn)


def undone_turns(page: Page) -> set[int]:
    """The numbers of the page's turns that were rolled back."""
    if session_page.UNDONE not in page.text:
        return set()
    return {said.turn for said in session_page.messages(page) if said.kind == event.UNDONE}


def _from_turn(page: Page, turn: int) -> Page:
    """The page with only this turn and the next few."""
    start = page.text.find(f"{_HEADING}{turn} ")
    if start < 0:
        return page
    turns = page.text[start:].split(_HEADING, _TURNS_READ + 1)[: _TURNS_READ + 1]
    return replace(page, text=_HEADING.join(turns), body_start=0)
