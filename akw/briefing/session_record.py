"""What a briefing says of one session, read from its page. The page may be edited, old, or from another machine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from akw.base import clock
from akw.capture import corrections
from akw.capture.echoes import ECHO_MARK
from akw.capture.excerpts import gist
from akw.capture.outline import Exchange, Outline
from akw.hosts import event, speakers
from akw.index.entry import Entry
from akw.markdown import syntax
from akw.markdown.page import Page
from akw.vault import session_page

_ASKED_CHARS = 160
_ANSWERED_CHARS = 240
_LAST_ASKED_CHARS = 90
_ENDED_CHARS = 240
_OPEN_CHARS = 160
_CORRECTION_CHARS = 220
_MAX_CORRECTIONS = 3
_KNOWN_BY = 40  # A result is known again by this many of its first letters.

# Release 0.3.0 wrote this label, and gave the host's summary at a compaction as if it were the agent's.
_OLD_RESULT = "**Ended:** "
_OLD_COMPACTION = r"(?is).{0,200}(?:Primary Request and Intent|This session is being continued)|\W*Analysis:"


@dataclass(frozen=True)
class SessionRecord:
    """What a briefing says of one session, however often it was resumed."""

    date: str
    agent: str
    asked: str
    ended: str
    """Its summary, or else its last result that stood."""
    path: str
    """The page that `ended` is from."""
    unfinished: bool = False
    trust: str = "record"
    answered: str = ""
    """Its first result, if the session went on to something else."""
    last_asked: str = ""
    """In that case, the prompt that `ended` is the reply to."""
    open: str = ""
    """What it left to be done or decided."""
    corrections: list[str] = field(default_factory=list)
    """The user's last few corrections, in their words."""
    more_corrections: int = 0
    """How many earlier ones there were."""
    scripted: bool = False
    last_date: str = ""
    """The day on which it ended, if that is later than `date`."""

    def shortened(self) -> "SessionRecord":
        """The same with one result, for where room is short. The corrections stay."""
        return replace(self, ended=self.answered or self.ended, answered="", last_asked="")


class SessionPage:
    """One page of a session."""

    def __init__(self, entry: Entry, page: Page) -> None:
        self._entry = entry
        self._page = page
        self._is_captured = session_page.is_captured(page)
        self._is_old = not page.get("started")
        self._messages = session_page.messages(page) if self._is_captured else []

    @property
    def has_reply(self) -> bool:
        """Whether it tells anything but what was asked."""
        if not self._is_captured or self._given_summary:
            return True
        standing = [exchange for exchange in self._exchanges if not exchange.is_undone]
        return any(exchange.texts(event.REPLY, event.PLAN) for exchange in standing)

    def record(self, later: Sequence["SessionPage"] = ()) -> SessionRecord:
        """The record of the session that begins on this page, and was resumed on the `later` ones."""
        pages = [self, *later]
        last = pages[-1]
        said = self._corrections
        for page in later:
            said = [*said, *page._opening_correction, *page._corrections]
        said = list(dict.fromkeys(gist(words, _CORRECTION_CHARS) for words in said))
        results = self._results_with(later)
        ended_on, ended = results[-1] if results else (last, "")
        went_on = len(results) > 1
        last_date = last._last_date or last._entry.date
        return SessionRecord(
            date=self._entry.date,
            agent=self._entry.agent,
            asked=gist(self._asked(), _ASKED_CHARS),
            ended=gist(ended, _ENDED_CHARS),
            path=ended_on._entry.path,
            unfinished=last._page.is_true("unfinished"),
            answered=gist(results[0][1], _ANSWERED_CHARS) if went_on else "",
            last_asked=gist(ended_on._request_behind(ended), _LAST_ASKED_CHARS) if went_on else "",
            open=gist(last._open(), _OPEN_CHARS),
            corrections=said[-_MAX_CORRECTIONS:],
            more_corrections=max(len(said) - _MAX_CORRECTIONS, 0),
            scripted=all(page._entry.scripted for page in pages),
            last_date=last_date if last_date > self._entry.date else "",
        )

    def _results_with(self, later: Sequence["SessionPage"]) -> list[tuple["SessionPage", str]]:
        """Each result that stood, with its page. A page that opens with a correction takes back the one before."""
        results = [(self, result) for result in self._results()]
        for page in later:
            if results and not page._tells_of_work:
                continue
            own = [(page, result) for result in page._results()]
            if own and results and page._opening_correction and not results[-1][0]._written_summary:
                results.pop()
            results += own
        return results

    @property
    def _tells_of_work(self) -> bool:
        """Whether it has more than chores, such as a commit, and replies that tell of no result."""
        if not self._is_captured or self._written_summary or self._opening_correction:
            return True
        return any(exchange.result and not exchange.is_chore for exchange in self._exchanges)

    @property
    def _written_summary(self) -> str:
        return self._edited_property or self._given_summary

    @property
    def _last_date(self) -> str:
        ended = self._entry.time
        has_end = len(ended) > len("YYYY-MM-DD")  # A bare day is the one on which it began, in UTC.
        day = clock.local_day(ended)
        return day if has_end and day > self._entry.date else ""

    @cached_property
    def _exchanges(self) -> list[Exchange]:
        exchanges: dict[int, Exchange] = {}
        for said in self._messages:
            if said.turn and said.kind != session_page.REMARKS:
                exchanges.setdefault(said.turn, Exchange(said.turn)).entries.extend(self._entries_in(said))
        return list(exchanges.values())

    def _entries_in(self, said: session_page.Said) -> list[event.Entry]:
        if said.kind == session_page.HANDED_IN:
            return [event.Entry(event.PROMPT, said.text, event.FROM_AGENT)]
        if said.kind == event.PROMPT and self._is_old:  # An old page gives an app's words as the user's.
            return speakers.entries_in(said.text)
        return [event.Entry(said.kind, said.text)]

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._exchanges)

    @property
    def _corrections(self) -> list[str]:
        return [remark.text for remark in self._outline.remarks if remark.corrects]

    @property
    def _opening_correction(self) -> list[str]:
        """The first prompt, if it corrects what the page before this one ends with."""
        for exchange in self._exchanges[:1]:
            prompts = [entry.text for entry in exchange.entries if entry.is_from_user and not exchange.is_undone]
            return [prompt for prompt in prompts[:1] if corrections.is_correction(prompt, exchange.reply)]
        return []

    def _labelled(self, *labels: str) -> list[str]:
        return [line for label in labels for line in session_page.labelled(self._page, label)]

    def _asked(self) -> str:
        on_page = [line for line in self._labelled(session_page.ASKED) if not self._is_old or self._is_edited(line)]
        return next(filter(None, [*on_page, self._outline.request, self._entry.title]), "")

    def _results(self) -> list[str]:
        """What was achieved, first to last. What the page's summary says is taken before what its turns do."""
        if not self._is_captured:
            return [self._entry.summary]
        if self._written_summary:
            return [self._written_summary]
        if on_page := self._labelled(session_page.RESULT, session_page.LATER):
            return on_page
        if edited := list(filter(self._is_edited, self._labelled(_OLD_RESULT))):
            return edited
        results = [result for _, result in self._outline.results]
        return results or list(filter(None, [self._outline.last_words]))

    def _open(self) -> str:
        if self._labelled(session_page.ASKED, session_page.RESULT) and not self._is_old:
            return " ".join(self._labelled(session_page.OPEN))
        return " ".join(self._labelled(session_page.OPEN)) or self._outline.open

    def _request_behind(self, result: str) -> str:
        """The prompt of the turn that gave this result, or "" if none did."""
        for exchange in reversed(self._exchanges):
            if _letters(exchange.result).startswith(_letters(result)[:_KNOWN_BY]):
                return exchange.request
        return ""

    @cached_property
    def _given_summary(self) -> str:
        """What the agent or a curator wrote under the summary's heading."""
        summary = "\n".join(said.text for said in self._messages if said.kind == event.SUMMARY)
        return "" if self._is_old and re.match(_OLD_COMPACTION, summary) else summary

    @cached_property
    def _edited_property(self) -> str:
        """The `summary` property, if a curator wrote it. One that akw wrote is made of pieces of the page."""
        summary = self._page.get("summary")
        head = self._page.body.partition(f"\n{session_page.CONVERSATION}\n")[0]
        in_head = _letters(head)
        pieces = re.split(r"(?<=[.!?…。])\s+", summary)
        is_edited = any(_letters(piece) not in in_head and self._is_edited(piece) for piece in pieces)
        return summary if is_edited and not self._is_stale(summary) else ""

    def _is_stale(self, summary: str) -> bool:
        """Whether it is the summary's lines that a curator edited, so that the property holds what they replaced."""
        results = [result for _, result in self._outline.results[:1]]
        on_page = self._labelled(session_page.RESULT)[:1]
        was_generated = any(_letters(result).startswith(_letters(summary)[:_KNOWN_BY]) for result in results)
        return was_generated and list(map(_letters, on_page)) != list(map(_letters, results))

    def _is_edited(self, line: str) -> bool:
        """Whether a line of the summary is more than a copy of something that was said."""
        letters = _letters(line)
        return not any(letters in said for said in self._said)

    @cached_property
    def _said(self) -> list[str]:
        """The letters of all that was said: without its code, as a summary mostly quotes it, and with."""
        lines = [line for said in self._messages for line in syntax.lines_with_code(said.lines)]
        prose = [line for line, is_code in lines if not is_code]
        everything = [line for line, _ in lines if not syntax.FENCE.match(line)]
        return [_letters("".join(prose).replace(ECHO_MARK, "")), _letters("".join(everything))]


def _letters(text: str) -> str:
    """A text's letters alone, by which it is known again whatever its markup and numbering."""
    return re.sub(r"[\W\d_]+", "", text)
