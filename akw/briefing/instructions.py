"""What the user told the agent in one session, in their words, and which of it matters most when room is short."""

import re
from dataclasses import dataclass

from akw.base.text import Budget, shorten
from akw.capture.echoes import ECHO_MARK
from akw.capture.outline import Exchange, Outline
from akw.hosts import event
from akw.hosts.event import Entry
from akw.index import stopwords
from akw.pages.quote import quoted

_LENGTHS = (1_500, 600, 280)  # Each message is given the first of these at which all of them fit, or else the last.
_ABOUT_CHARS = 120
_READ_CHARS = 20_000
_SHORTEST_LINE = 24  # Bytes.

# How much a message matters. The lowest is kept first.
_FRAMES, _LASTS, _CORRECTS, _DECIDES, _OTHER = range(5)

_LASTING = re.compile(
    r"(?i)\b(?:always|never(?! ?mind)|from now on|going forward|in (?:the )?future|remember|every time|each time"
    r"|whenever|at all times|for the rest of|must(?:n't)?|under no|without asking|as a rule|important:)"
    r"|(?:^|[.!?:;,] |\b(?:and|but|please) )(?:don'?t|do not|avoid|only use|use only|stick to|prefer|make sure)\b"
    r"|\b(?:immer|niemals|toujours|jamais|siempre|sempre|nunca|всегда|никогда)\b|总是|永远|以后|不要|必须|必ず|常に|今後"
)
_SENTENCE_BREAK = r"(?<=[.?!])\s+|(?<=[。？！])|\n+"


@dataclass(frozen=True)
class Instruction:
    """One message of the user's."""

    label: str
    """Who speaks, and the question or the refused call that the words are about."""
    words: str
    rank: int

    def line(self, limit: int) -> str:
        return quoted(f"- {self.label}: {_excerpt(self.words, limit)}")


def among(exchanges: list[Exchange]) -> list[Instruction]:
    """The user's messages in these turns, in order, without small talk. One that was repeated is given once."""
    outline = Outline(exchanges)
    corrections = {remark.text for remark in outline.remarks if remark.corrects}
    found: dict[tuple[str, str], Instruction] = {}
    for exchange in exchanges:
        for place, entry in enumerate(exchange.entries):
            words = entry.text[:_READ_CHARS].replace(ECHO_MARK, "").strip() if entry.is_from_user else ""
            if not words:
                continue
            rank = _FRAMES if entry.text == outline.request else _rank(entry.kind, words, entry.text in corrections)
            if rank == _OTHER and len(words) < _SHORTEST_LINE and stopwords.is_small_talk(words, ""):
                continue
            label = _label(exchange.entries, place)
            found.pop((label, words), None)
            found[label, words] = Instruction(label, words, rank)
    return list(found.values())


def fitted(instructions: list[Instruction], budget: Budget) -> list[str]:
    """The lines for as many as fit, in the order in which they were said."""
    for limit in _LENGTHS[:-1]:
        if sum(min(len(each.words), limit) + len(each.label) + 5 for each in instructions) <= budget.left:
            lines = [each.line(limit) for each in instructions]
            if budget.take("\n".join(lines)):
                return lines
    kept = {}
    for place in _by_worth(instructions):
        instruction = instructions[place]
        if min(len(instruction.words), _LENGTHS[-1] // 2) + len(instruction.label) > budget.left:
            continue  # This spares making thousands of lines that cannot fit.
        line = instruction.line(_LENGTHS[-1])
        if budget.take(line):
            kept[place] = line
    return [kept[place] for place in sorted(kept)]


def _by_worth(instructions: list[Instruction]) -> list[int]:
    """The places of the messages, those to keep first. The latest has the task in hand, so it follows the best few.

    Lasting instructions are taken from both ends, since the ground rules come early and later ones may change them.
    """
    last = len(instructions) - 1

    def worth(place: int) -> tuple[int, int]:
        rank = instructions[place].rank
        return rank, turn_of_rule[place] if rank == _LASTS else last - place

    rules = [place for place, each in enumerate(instructions) if each.rank == _LASTS]
    turn_of_rule = {place: min(number, len(rules) - 1 - number) for number, place in enumerate(rules)}
    places = sorted(range(len(instructions)), key=worth)
    corrections = [place for place in places if instructions[place].rank == _CORRECTS]
    return list(dict.fromkeys([*places[:3], *corrections[:2], last, *places])) if places else []


def _rank(kind: str, words: str, is_correction: bool) -> int:
    if _LASTING.search(_plain(words)):
        return _LASTS
    if is_correction or kind == event.REASON:
        return _CORRECTS
    return _DECIDES if kind == event.ANSWER else _OTHER


def _label(entries: list[Entry], place: int) -> str:
    entry = entries[place]
    if entry.kind == event.ANSWER:
        questions = [before.text for before in entries[:place][-1:] if before.kind == event.QUESTION]
        return " ".join(["User, answering", *(f'"{shorten(text, _ABOUT_CHARS)}"' for text in questions)])
    if entry.kind != event.REASON:
        return "User"
    for refused in entries:
        if refused.call_id == entry.call_id and refused.kind in (event.REFUSED_COMMAND, event.REFUSED_FILE):
            return f"User, refusing `{shorten(refused.text, _ABOUT_CHARS)}`"
        if refused.call_id == entry.call_id and refused.kind == event.PLAN:
            return "User, refusing the plan"
    return "User, refusing"


def _excerpt(words: str, limit: int) -> str:
    """A message on one line. Of a long one that is its start, and then the later sentences that are meant to last."""
    start = shorten(words, limit)
    if not start.endswith("…"):
        return start
    sentences = [" ".join(sentence.split()) for sentence in re.split(_SENTENCE_BREAK, words)]
    rules = [sentence for sentence in dict.fromkeys(sentences) if _LASTING.search(_plain(sentence))]
    if all(rule in start for rule in rules):
        return start
    start = shorten(words, limit // 2)
    return f"{start} {shorten(' … '.join(rule for rule in rules if rule not in start), limit)}"


def _plain(words: str) -> str:
    """The words with each line made a sentence, and without the marks of a list."""
    return re.sub(r"(?:^|\n)[\s*>-]*", ". ", words.replace("’", "'"))
