"""The turns that a session's pages hold and the journal does not know of.

Such pages came from another machine, or are from before the journal was lost or put back from an older copy. A page
keeps no host's ids, so its turns are known by their words.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from akw.base import clock
from akw.capture.echoes import ECHO_MARK
from akw.hosts import reread
from akw.hosts.event import OPENERS, PROMPT, REPLY, Entry
from akw.markdown.escape import letters_of
from akw.markdown.page import Page
from akw.vault import session_page

_TELLING_CHARS = 16  # A shorter prompt or reply, such as "Done.", does not tell turns apart by itself.
_OPENING_CHARS = 8
_END_CHARS = 60
_FENCE_LABEL = re.compile(r"(?m)(?:```|~~~)[^\n`]*$")  # A page gives a fence a language, or another one.


@dataclass(eq=False)
class HeldTurn:
    """One turn on a page. Its prompt and reply are `bare`."""

    segment_start: str
    number: int
    prompt: str = ""
    reply: str = ""


@dataclass(frozen=True)
class _Spoken:
    """One turn of a transcript. Its texts are `bare`."""

    prompt: str
    replies: list[str]


def bare(text: str) -> str:
    """A text's letters and digits, without those that a page adds."""
    return letters_of(_FENCE_LABEL.sub("", text.replace(ECHO_MARK, "")))


def bare_prompt(entries: list[Entry], agent: str) -> str:
    """The message that opens a turn. Every release keeps that one, though the first kept it with an app's wrappers."""
    opening = [Entry(entry.kind, entry.text) for entry in entries if entry.kind in OPENERS][:1]
    return next((bare(entry.text) for entry in reread.entries(opening, agent) if entry.kind in OPENERS), "")


def read(pages: Iterable[Page]) -> list[HeldTurn]:
    """The turns on these pages, oldest first. A turn that is on two pages counts once, in its fuller form."""
    found: dict[tuple[str, int, str], HeldTurn] = {}
    for page in filter(session_page.is_captured, pages):
        for turn in _turns_of(page):
            place = (turn.segment_start, turn.number, turn.prompt)
            if place not in found or len(turn.reply) > len(found[place].reply):
                found[place] = turn
    return [found[place] for place in sorted(found)]


def pair(held: list[HeldTurn], transcript: dict[int, list[Entry]], agent: str) -> dict[int, HeldTurn]:
    """By its place in the transcript, the held turn that each turn repeats. A held turn is paired once.

    Turns that agree on both sides are paired first. One side is enough for the rest, since a person may have edited
    the other, or another release may have redacted it differently.
    """
    spoken = {
        place: _Spoken(bare_prompt(entries, agent), [bare(entry.text) for entry in entries if entry.kind == REPLY])
        for place, entries in transcript.items()
    }
    paired: dict[int, HeldTurn] = {}

    def pair_by(
        held_key: Callable[[HeldTurn], str],
        spoken_key: Callable[[_Spoken], str],
        agree: Callable[[HeldTurn, _Spoken], bool],
    ) -> None:
        taken = set(paired.values())
        waiting: dict[str, list[HeldTurn]] = {}
        for turn in held:
            if turn not in taken:
                waiting.setdefault(held_key(turn), []).append(turn)
        for place, said in spoken.items():
            candidates = [] if place in paired else waiting.get(spoken_key(said), [])
            if match := next((turn for turn in candidates if agree(turn, said)), None):
                candidates.remove(match)
                paired[place] = match

    pair_by(lambda turn: turn.prompt, lambda said: said.prompt, _have_one_reply)
    pair_by(lambda turn: turn.prompt, lambda said: said.prompt, _may_be_one_turn)
    pair_by(lambda turn: turn.prompt[:_OPENING_CHARS], lambda said: said.prompt[:_OPENING_CHARS], _have_one_start)
    held = _join_late_replies(held, [(turn, transcript[place]) for place, turn in paired.items()])
    pair_by(_reply_ending, _last_reply_ending, _have_one_telling_reply)
    return paired


def later_replies(held: HeldTurn, entries: list[Entry]) -> list[Entry]:
    """The replies of a transcript's turn that came after its page was written."""
    replies = [entry for entry in entries if entry.kind == REPLY and bare(entry.text)]
    if not held.reply:
        return replies
    shown = [place for place, entry in enumerate(replies) if _is_shown(bare(entry.text), held.reply)]
    return replies[shown[-1] + 1 :] if shown else []


def _join_late_replies(held: list[HeldTurn], pairs: list[tuple[HeldTurn, list[Entry]]]) -> list[HeldTurn]:
    """Give each paired turn the reply that an earlier import put on another page. Returns the other held turns."""
    lone_replies = [turn for turn in held if not turn.prompt and turn.reply]
    joined = set()
    for turn, entries in pairs if lone_replies else ():
        rest = "".join(bare(entry.text) for entry in later_replies(turn, entries))
        if late := next((lone for lone in lone_replies if lone.reply == rest and lone not in joined), None):
            turn.reply += rest
            joined.add(late)
    return [turn for turn in held if turn not in joined]


def _turns_of(page: Page) -> Iterator[HeldTurn]:
    started = clock.normalise(page.get("segment_start_at")) or ""
    replies: dict[int, list[str]] = {}
    for speaker, number, text in session_page.read_lines(page):
        if number:
            replies.setdefault(number, []).append(text if speaker == session_page.AGENT else "")
    messages: dict[int, list[Entry]] = {}
    for said in session_page.messages(page):
        kind = PROMPT if said.kind == session_page.HANDED_IN else said.kind
        messages.setdefault(said.turn, []).append(Entry(kind, said.text))
    for number, lines in replies.items():
        prompt = bare_prompt(messages.get(number, []), page.get("agent"))
        yield HeldTurn(started, number, prompt, bare("\n".join(lines)))


def _overlap(first: str, second: str) -> bool:
    return bool(first and second) and (first in second or second in first)


def _is_shown(reply: str, on_page: str) -> bool:
    """Whether a page shows a reply, though a person or another release's redaction may have changed a part of it."""
    ends = (reply[:_END_CHARS], reply[-_END_CHARS:])
    return _overlap(reply, on_page) or any(end in on_page for end in ends)


def _have_one_reply(turn: HeldTurn, said: _Spoken) -> bool:
    """Hooks keep a turn's last reply, and an import keeps them all."""
    return turn.reply in ("".join(said.replies), "".join(said.replies[-1:]))


def _may_be_one_turn(turn: HeldTurn, said: _Spoken) -> bool:
    """For turns with the same prompt: whether it is a telling one, or else the replies do not disagree."""
    if len(turn.prompt) >= _TELLING_CHARS or not turn.reply or not said.replies:
        return True
    return any(_overlap(reply, turn.reply) for reply in said.replies)


def _have_one_start(turn: HeldTurn, said: _Spoken) -> bool:
    """Whether one prompt only adds to the other, as a note on an attachment does, and the replies agree."""
    shorter, longer = sorted((turn.prompt, said.prompt), key=len)
    return longer.startswith(shorter) and any(_overlap(reply, turn.reply) for reply in said.replies)


def _reply_ending(turn: HeldTurn) -> str:
    return turn.reply[-_TELLING_CHARS:]


def _last_reply_ending(said: _Spoken) -> str:
    return "".join(said.replies[-1:])[-_TELLING_CHARS:]


def _have_one_telling_reply(turn: HeldTurn, said: _Spoken) -> bool:
    return (len(turn.reply) >= _TELLING_CHARS or not turn.prompt) and bool(turn.reply) and _have_one_reply(turn, said)
