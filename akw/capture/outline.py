"""What a session comes to: what was asked, what was achieved, what is open, and what the user said along the way.

It is worked out from turns, with no model. Those may come from the journal or be read back from a page.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, takewhile

from akw.base.text import shorten
from akw.capture import corrections, excerpts
from akw.capture.echoes import ECHO_MARK
from akw.hosts import event
from akw.hosts.event import Entry
from akw.index import stopwords
from akw.markdown.page import Page
from akw.vault import session_page

RESULT_CHARS = 400
LATER_CHARS = 240

_OPENING_TURNS = 5  # The request is looked for in these.
_MAX_LATER = 2
_MAX_SUBJECTS = 8
_ALIKE = 0.6  # A pull request's title mostly repeats a commit's subject.
_CLOSING_SENTENCES = 4
_CHORE_CHARS = 160
_CHORE = r"(?i)\b(?:commit|push|rebase|pr|pull request|merge conflicts?)\b"
_CHORE_WORDS = frozenset(
    "rebase conflicts resolve existing remote origin master stage staged unstaged uncommitted recent git amend"
    " changelog changelog.md you're".split()
)
_LEFT_OPEN = (
    r"\b(?:still (?:fail|need|to|open|missing|broken)|not yet|(?<!nothing )(?:remains?|left) to|next steps?:"
    r"|todo\b|you(?:'ll| will)? need to"
    r"|(?:i|we) (?:could(?:n't| not)|did(?:n't| not)|have(?:n't| not)|was(?:n't| not) able))"
)
_ASSENT = r"(?i)\W*(?:yes|yeah|ok(?:ay)?|sure|go ahead|continue|proceed)\b"
_VERDICT = r"(?i)\b(?:is|are|looks?) (?:ok(?:ay)?|fine|good|great)\W*$"
_COMMIT_ID = r"^[0-9a-f]{7,40} "
_COURTESY = r"(?i)anything else|let me know|any (?:other|further)|^(?:what|how) (?:would you like|can i)"


@dataclass(frozen=True)
class Remark:
    """Something that the user said after the opening request."""

    turn: int
    kind: str
    text: str
    question: str = ""
    """The agent's question, if this is the answer to one."""
    corrects: int = 0
    """The number of the turn that it corrects, or 0."""


@dataclass(eq=False)
class Exchange:
    """One turn, as an outline needs it."""

    number: int
    entries: list[Entry] = field(default_factory=list)

    def texts(self, *kinds: str) -> list[str]:
        return [entry.text for entry in self.entries if entry.kind in kinds]

    @cached_property
    def request(self) -> str:
        """What the turn is about: its first prompt, or the heading of the plan that it opens with."""
        for entry in self.entries:
            if entry.kind == event.PROMPT:
                return entry.text
            if entry.kind == event.APPROVED_PLAN:
                return excerpts.plan_heading(entry.text)
        return ""

    @cached_property
    def reply(self) -> str:
        """The agent's last words."""
        replies = [reply for reply in self.texts(event.REPLY) if reply != ECHO_MARK]
        return replies[-1] if replies else ""

    @cached_property
    def is_undone(self) -> bool:
        return bool(self.texts(event.UNDONE))

    @cached_property
    def is_chore(self) -> bool:
        """Whether the turn only hands work over, as with a commit, or is small talk."""
        return asks_for_a_chore(self.request) or stopwords.is_small_talk(self.request, self.reply)

    @cached_property
    def result(self) -> str:
        """What the turn achieved, or "" if its last words do not say."""
        return "" if self.was_cut_short else excerpts.substance(self.reply, RESULT_CHARS)

    @cached_property
    def was_cut_short(self) -> bool:
        """Whether the agent stopped before it had answered."""
        if not self.reply:
            return True
        if len(self.reply) >= RESULT_CHARS:
            return False
        said = [entry for entry in self.entries if entry.kind in (event.REPLY, event.INTERRUPT, event.ERROR)]
        return said[-1].kind != event.REPLY or excerpts.announces_more(self.reply)


class Outline:
    """The outline of some turns. Those that were rolled back have no part in it."""

    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        self._all = [exchange for exchange in exchanges if exchange.entries]
        self._standing = [exchange for exchange in self._all if not exchange.is_undone]

    @cached_property
    def opening(self) -> Exchange | None:
        """The turn with the session's request: the first that could be a topic, or else the first with any."""
        asked = [exchange for exchange in (self._standing or self._all)[:_OPENING_TURNS] if exchange.request]
        topics = [
            exchange for exchange in asked if excerpts.could_be_a_topic(exchange.request) or exchange.texts(event.FILE)
        ]
        tasks = [exchange for exchange in topics if names_a_task(exchange.request) or _is_a_short_task(exchange)]
        return next(iter(tasks or topics or asked), None)

    @property
    def request(self) -> str:
        return self.opening.request if self.opening else ""

    @cached_property
    def plan(self) -> str:
        """The heading of the first plan that was approved, or else of the last that was proposed."""
        approved = [plan for exchange in self._standing for plan in exchange.texts(event.APPROVED_PLAN)]
        proposed = [plan for exchange in self._standing for plan in exchange.texts(event.PLAN)]
        plans = approved or proposed[-1:]
        return excerpts.plan_heading(plans[0]) if plans else ""

    @cached_property
    def remarks(self) -> list[Remark]:
        """What the user said after the opening request, apart from words such as "go on" and "commit"."""
        return [remark for remark in self._all_remarks() if remark.corrects or _is_worth_noting(remark)]

    @cached_property
    def subjects(self) -> list[str]:
        """The titles of the pull requests, and the subjects of the commits."""
        titles = [request.partition(" ")[2] for each in self._standing for request in each.texts(event.PULL_REQUEST)]
        commits = [re.sub(_COMMIT_ID, "", commit) for each in self._standing for commit in each.texts(event.COMMIT)]
        by_words: dict[frozenset[str], str] = {}
        for subject in filter(None, titles + commits):
            words = frozenset(re.findall(r"\w+", subject.lower()))
            if not any(len(words & known) > _ALIKE * len(words | known) for known in by_words):
                by_words[words] = subject
            if len(by_words) == _MAX_SUBJECTS:
                break
        return list(by_words.values())

    @cached_property
    def results(self) -> list[tuple[int, str]]:
        """What was achieved, with the number of each turn: the main result, and the last few after it.

        The main one is the first that stood. Where the agent told of that only as a list of edits, or not at all,
        the subjects of its commits say it better. Those have turn 0.
        """
        start = self._standing.index(self.opening) if self.opening in self._standing else 0
        work = [exchange for exchange in self._standing[start:] if not exchange.is_chore]
        last_work = next((exchange for exchange in reversed(work) if exchange.result), None)

        def told(exchanges: Iterable[Exchange]) -> Iterator[tuple[int, str]]:
            """Reading a reply is the costly part of a draft, so only those that are asked for are read."""
            for exchange in exchanges:
                if result := self._result_that_stands(exchange, last_work):
                    yield exchange.number, result

        reported = work if last_work else self._standing
        found = list(islice(told(reported), 1))
        later = takewhile(lambda each: each != found[0], told(reversed(reported)))
        found += reversed(list(islice(later, _MAX_LATER)))
        is_main = bool(last_work and found) and (self.opening is None or found[0][0] == self.opening.number)
        if self.subjects and not (is_main and excerpts.reads_as_prose(found[0][1])):
            subjects = shorten(excerpts.joined(self.subjects), RESULT_CHARS)
            found = [(0, subjects), *(found[-_MAX_LATER:] if last_work else [])]
        return list({result: (number, result) for number, result in found}.values())

    def _result_that_stands(self, exchange: Exchange, last_work: Exchange | None) -> str:
        """A turn's result, or "" if it was corrected. Where no later one takes its place, it has the correction."""
        if exchange.number not in self._corrected or not exchange.result:
            return exchange.result
        if last_work and last_work.number > exchange.number:
            return ""
        correction = excerpts.gist(self._corrected[exchange.number], LATER_CHARS // 2)
        return excerpts.joined(
            [excerpts.first_part(exchange.result, LATER_CHARS // 3), f"The user then said: {correction}"]
        )

    @cached_property
    def last_words(self) -> str:
        """The start of the last reply that stood and is no narration. It serves where no reply tells of a result."""
        for exchange in reversed(self._standing):
            is_empty = excerpts.is_narration(exchange.reply) or excerpts.is_handover(exchange.reply)
            if not (is_empty or exchange.was_cut_short) and exchange.number not in self._corrected:
                return excerpts.gist(exchange.reply, RESULT_CHARS)
        return ""

    @cached_property
    def _corrected(self) -> dict[int, str]:
        """The user's words, by the number of each turn whose last words they correct."""
        return {remark.corrects: remark.text for remark in self.remarks if remark.corrects not in (0, remark.turn)}

    @cached_property
    def open(self) -> str:
        """What the last turn leaves open: a request with no answer, the agent's question, or work that it names."""
        if not self._standing:
            return ""
        last = self._standing[-1]
        said = [entry for entry in last.entries if entry.kind in (*event.BY_USER, event.REPLY, *event.PLANS)]
        if said and said[-1].kind == event.PLAN:
            return f"Only planned: {excerpts.plan_heading(said[-1].text)}"
        if last.was_cut_short:
            is_work = bool(last.request) and not last.is_chore
            return f"Not finished: {excerpts.gist(last.request, LATER_CHARS)}" if is_work else ""
        worked = [exchange for exchange in self._standing if not exchange.is_chore] or [last]
        left = excerpts.listed_as_open(worked[-1].reply, LATER_CHARS) or _left_open(last.reply, questions=True)
        if left or worked[-1] is last:
            return left
        return _left_open(worked[-1].reply, questions=False)

    def _all_remarks(self) -> Iterator[Remark]:
        answered: Exchange | None = None  # The last turn in which the agent did anything.
        has_started = False
        for exchange in self._standing:
            for place, entry in enumerate(exchange.entries):
                if entry.kind not in event.BY_USER:
                    has_started = True
                    answered = answered if entry.kind in (*event.OPENERS, event.APP) else exchange
                elif not has_started:
                    has_started = True
                elif entry.is_from_user:
                    yield _remark(exchange, place, answered)


def of_page(page: Page) -> Outline:
    """The outline of the turns on a session's page."""
    exchanges: dict[int, Exchange] = {}
    for said in session_page.messages(page):
        if said.turn and said.kind != session_page.REMARKS:
            is_handed_in = said.kind == session_page.HANDED_IN
            entry = Entry(event.PROMPT, said.text, event.FROM_AGENT) if is_handed_in else Entry(said.kind, said.text)
            exchanges.setdefault(said.turn, Exchange(said.turn)).entries.append(entry)
    return Outline(list(exchanges.values()))


def names_a_task(request: str) -> bool:
    """Whether a request says what the work is, as "commit this" and "continue" do not."""
    is_assent = re.match(_ASSENT, request) is not None and not stopwords.telling(request)
    return excerpts.could_be_a_topic(request) and not is_assent and not asks_for_a_chore(request)


def _is_a_short_task(exchange: Exchange) -> bool:
    """Whether a request as short as "Fix VAT" names a subject, and led to work."""
    return bool(stopwords.telling(exchange.request) and exchange.texts(event.FILE)) and not exchange.is_chore


def _remark(exchange: Exchange, place: int, answered: Exchange | None) -> Remark:
    """The user's words at this place in a turn. `answered` is the turn that they would correct."""
    entry = exchange.entries[place]
    if entry.kind == event.ANSWER:
        before = exchange.entries[place - 1]
        return Remark(exchange.number, entry.kind, entry.text, before.text if before.kind == event.QUESTION else "")
    if entry.kind == event.REASON:
        return Remark(exchange.number, entry.kind, entry.text, corrects=exchange.number)
    replies = [later.text for later in exchange.entries[place:] if later.kind == event.REPLY]
    earlier = answered.reply if answered and not place else ""
    first_and_last = {*replies[:1], *replies[-1:]} or {""}
    is_correction = any(corrections.is_correction(entry.text, reply, earlier) for reply in first_and_last)
    corrected = exchange.number if place else answered.number if answered else 0
    return Remark(exchange.number, entry.kind, entry.text, corrects=corrected if is_correction else 0)


def _is_worth_noting(remark: Remark) -> bool:
    if remark.kind == event.ANSWER:
        return True
    if re.fullmatch(r"/[\w:-]+", remark.text):
        return False
    is_only_a_chore = asks_for_a_chore(remark.text) and len(excerpts.sentences(remark.text)) < 2
    return not is_only_a_chore and not stopwords.is_small_talk(remark.text, "")


def asks_for_a_chore(request: str) -> bool:
    """Whether a request is only to commit, push, rebase or open a pull request."""
    if len(request) > _CHORE_CHARS or not re.search(_CHORE, request):
        return False
    asked = [sentence for sentence in excerpts.sentences(request) if not re.search(_VERDICT, sentence)]
    return _CHORE_WORDS.issuperset(stopwords.telling(" ".join(asked)))


def _left_open(reply: str, *, questions: bool) -> str:
    """The closing sentence of a reply that names work still to do or, with `questions`, asks the user something."""
    closing = excerpts.sentences(reply[-2_000:])[-_CLOSING_SENTENCES:]
    for sentence in reversed(closing):
        is_question = questions and sentence is closing[-1] and sentence.endswith(("?", "？"))
        if (is_question or re.search(_LEFT_OPEN, sentence.lower())) and not re.search(_COURTESY, sentence):
            return excerpts.gist(sentence, LATER_CHARS)
    return ""
