"""Cutting a message down with no model: its start, its topic, and the sentences of a reply that say something."""

import re
from collections.abc import Iterator

from akw.base.text import shorten
from akw.capture.echoes import ECHO_MARK
from akw.index import stopwords
from akw.markdown import escape, syntax

TITLE_CHARS = 80

_TOPIC_READ_CHARS = 400
_REPLY_READ_CHARS = 6_000
_LABEL_WORDS = 3
_SHORT_SENTENCE_CHARS = 20  # A first sentence this short says too little to be the topic alone.

_SENTENCE_END = re.compile(r"[.?!。？！](?:(?<=[。？！])|(?<=[^\s.]{2}.)\s+(?=[A-Z`]))")
_BOLD_LINE = r"\*\*[^*]+[^*.!?]\*\*"
_LINE_MARKER = r"\s*(?:#{1,6}|[-*>]|\d{1,2}[.)])\s+"
_FOLDERS = r"`(?:[\w@.-]+/)+(?=[\w.-]+\.\w+[:`])"  # The page lists each changed file in full.
_NUMBERING = r"^[A-Z][a-z]+ \d{1,2}\s*[:—–-]\s+"  # As in "Step 2: ".
_WORDS_OF_PASSING = ("pass", "succe", "is clean", "are green")
_PASSES = rf"\b(?:tests?|checks?|builds?|lint)\b[^.,;]{{0,25}}? (?:{'|'.join(_WORDS_OF_PASSING)})"
_CHEER = r"(?i)\W*(?:(?:all )?done|perfect|great|excellent|good|ok(?:ay)?|sure|alright|got it)\s*(?:[.!,:—–]+|-)\s+"
_NARRATION = (
    r"(?i)\W*(?:(?:now|next|first|then|so|but|and),? )?"
    r"(?:let me|let's|i'll|i will|i'm going to|i (?:now )?(?:need to|have (?:all|a|the|enough|everything)|can see))\b"
    r"|\W*(?:now|next),? (?:update|add|run|fix|check|verify|create|remove|the)\b|\W*let me know\b"
)
_HANDOVER = (
    r"(?i)\W*(?:(?:all|both|everything|the|changes|successfully|is|are|now|and|i|i've|have)\W+)*"
    r"(?:committed|pushed|commit\b|rebased|pr\b|pull request|created (?:a |the )?(?:pr|commit|pull request)\b)"
)
_WENT_WRONG = r"(?i)\b(?:rejected|failed|fails|refused|blocked|not|cannot)\b|n't\b"
_BESIDE_THE_POINT = (
    r"pre-?existing|unrelated to|not related to|^based on the (?:conversation|summary)"
    r"|^(?:still |understood\W+)?waiting (?:on|for)|^as expected\b.*\b(?:errors?|failures?)\b|\b(?:is|are) expected\W*$"
)
_TELLS_OF_WORK = r"(?i)\b(?!passed|succeeded|completed|compiled|verified)\w{3,}ed\b|\b(?:now|because|so|after|with)\b"
_NAMES_THE_FIX = r"(?i)(?:the )?(?:fix|solution)\b"
_OPEN_HEADING = (
    r"(?i)[#*\s]*(?:what's )?(?:not (?:yet )?done|remaining(?: \w+)?|next steps?|(?:still |left )?to ?do|follow-?ups?"
    r"|open (?:questions|items|points)|known (?:issues|gaps)|outstanding)[*\s]*(?::[*\s]*|$)"
)
_STATUS_WORDS = frozenset(
    """
    accomplished achieved across applied built checked checking checks ci cleanly compile compiled compiles compiling
    completed confirmed correctly edits eight existing expected final finished five four fully green here's implemented
    implementing including items linting lints locations modifications modified nine ones overview packages passed
    phases place recap regressions remain set seven six succeed succeeded succeeds success successful successfully three
    typecheck typechecking typechecks types typescript verification verified vet warnings zero
    glad happy straightforward welcome you're
    """.split()
)
"""What agents say of any finished work."""


def gist(text: str, limit: int) -> str:
    """The start of a message on one line: its prose, or its code if it has nothing else."""
    lines = _lines(text[: limit * 20])
    prose = [re.sub(r"^\s*(?:#{1,6}|[-*>])\s+", "", line) for line, is_code in lines if not is_code]
    kept = [line for line in prose if any(map(str.isalnum, line))]
    if not kept:
        kept = [line for line, _ in lines if not syntax.FENCE.match(line)]
    return shorten(" ".join(kept), limit)


def topic(text: str) -> str:
    """The heading that a message opens with, or else its first sentence, short and without markup."""
    if text.startswith("# ") and could_be_a_topic(heading := plan_heading(text)):
        text = heading
    wrapped = re.fullmatch(r"(?s)\s*<([\w-]+)[^<>]*>([^<>]+)</\1>\s*", text[:_TOPIC_READ_CHARS])
    start = gist(wrapped[2] if wrapped else text, _TOPIC_READ_CHARS)
    sentence = next(_split(start))
    chosen = sentence if len(sentence) > _SHORT_SENTENCE_CHARS else start
    return escape.plain(chosen, TITLE_CHARS).rstrip(".:。")


def could_be_a_topic(text: str) -> bool:
    """Whether a message says more than "hi" or "continue". Scripts with more bytes to a character need fewer."""
    return len(text) >= 12 or len(text.encode(errors="replace")) >= 18


def plan_heading(plan: str) -> str:
    """What a plan is called: its first heading that is more than "Plan", or else its first words."""
    for line, is_code in _lines(plan[:_TOPIC_READ_CHARS]):
        heading = None if is_code else syntax.HEADING.match(line)
        name = re.sub(r"(?i)^(?:implementation )?plan\s*(?:[:—–-]\s*|$)", "", heading[2] if heading else line)
        is_label = name.lower().rstrip(":") in ("context", "summary", "overview", "goal", "background", "problem")
        if name.strip() and not is_label:
            return name.strip()
    return ""


def substance(reply: str, limit: int) -> str:
    """The first things that a reply says of the work itself, on one line, or "" if it says none.

    That leaves out cheers, narration, "all tests pass", "here is a summary" and word of a commit.
    """
    kept: list[str] = []
    size = 0
    done, _ = _done_and_open(reply)
    for sentence in _worth_quoting(_sentences_in(done), may_name_a_fix=_may_name_a_fix(done)):
        sentence = re.sub(_NUMBERING, "", re.sub(_FOLDERS, "`", sentence))
        if size > limit // 2 and size + len(sentence) > limit:
            break
        kept.append(sentence)
        size += len(sentence) + 1
    return shorten(joined(kept, between=";"), limit)


def _may_name_a_fix(text: str) -> bool:
    lowered = text.lower()
    return "fix" in lowered or "solution" in lowered


def _worth_quoting(said: Iterator[str], *, may_name_a_fix: bool) -> Iterator[str]:
    """The sentences that say something. After the first comes the fix, which a long cause would leave no room for."""
    first = next(filter(_says_something, said), None)
    if first is None:
        return
    yield first
    if may_name_a_fix and not re.match(_NAMES_THE_FIX, first):
        rest = list(said)
        fixes = (place for place, each in enumerate(rest) if re.match(_NAMES_THE_FIX, each) and _says_something(each))
        said = iter(rest[next(fixes, 0) :])
    yield from filter(_says_something, said)


def listed_as_open(reply: str, limit: int) -> str:
    """What a reply lists under a heading such as "Not done" or "Next steps", on one line."""
    return shorten(joined(sentences(_done_and_open(reply)[1]), between=";"), limit)


def _done_and_open(reply: str) -> tuple[str, str]:
    """A reply without its sections on open work, and the text of those sections."""
    done: list[str] = []
    left: list[str] = []
    is_open = False
    for line, is_code in _lines(reply[:_REPLY_READ_CHARS]):
        heading = re.match(_OPEN_HEADING, line) if line and not is_code else None
        if heading or (is_open and not is_code and not _is_an_item(line) and (any(left) or line[0] == "#")):
            is_open = heading is not None
        (left if is_open else done).append(line[heading.end() :].strip() if heading else line)
    return "\n".join(done), "\n".join(left)


def _is_an_item(line: str) -> bool:
    return not line.strip() or line[0] == " " or re.match(syntax.LIST_ITEM, line) is not None


def sentences(text: str) -> list[str]:
    """The sentences of a message's prose, without emphasis. A list item or a table's row counts as one."""
    return list(_sentences_in(text))


def _sentences_in(text: str) -> Iterator[str]:
    lines = _lines(text[:_REPLY_READ_CHARS])
    for place, (line, is_code) in enumerate(lines):
        is_table_head = line.startswith("|") and not lines[place - 1][0].startswith("|")
        if is_code or is_table_head or not any(map(str.isalnum, line)):
            continue
        bare = _without_marker(_without_marker(line).replace("**", "")).strip()
        if line.startswith("|"):
            bare = ": ".join(cell.strip() for cell in bare.strip("|").split("|")[:3] if any(map(str.isalpha, cell)))
        elif syntax.HEADING.match(line) or ("**" in line and re.fullmatch(_BOLD_LINE, line.strip())):
            bare = bare.rstrip(":") + ":"
        yield from filter(None, _split(_without_cheer(bare)))


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(line):
        yield line[start : end.start() + 1]
        start = end.end()
    yield line[start:]


def _without_marker(line: str) -> str:
    marker = re.match(_LINE_MARKER, line)
    return line[marker.end() :] if marker else line


def _without_cheer(text: str) -> str:
    cheer = re.match(_CHEER, text)
    return text[cheer.end() :] if cheer else text


def first_part(text: str, limit: int) -> str:
    """A text's start within a limit: whole sentences, unless those would leave most of the room unused."""
    ends = [match.start() for match in re.finditer(r"(?<=\w\w[.?!])\s|;\s", text[: limit + 1])]
    if len(text) > limit and ends and ends[-1] > limit // 3:
        return text[: ends[-1]]
    return shorten(text, limit)


def joined(parts: list[str], *, between: str = ".") -> str:
    """Sentences on one line. One with no end of its own gets `between`, unless it is the last."""
    ended = [part if part[-1] in ".?!:;…。？！" else part + between for part in parts[:-1]]
    return " ".join(ended + parts[-1:]).rstrip(";:")


def reads_as_prose(result: str) -> bool:
    """Whether a result starts as a sentence does, and not as the first item in a list of edits."""
    return re.match(r"[^.]{0,30}`[^`]+`[^.`]{0,30}(?::| [—–-] )|[^\s`]+\.\w+:? ", result) is None


def is_narration(text: str) -> bool:
    """Whether a text starts by saying what the agent is about to do."""
    return re.match(_NARRATION, _without_cheer(text).replace("’", "'")) is not None


def announces_more(reply: str) -> bool:
    """Whether a reply ends on the agent's next step. A promise such as "I'll use tabs from now on" is no step."""
    last = "".join(sentences(reply)[-1:])
    return is_narration(last) and re.search(r"(?i)\blet me (?!know)|\blet's\b|^now\b|:$", last) is not None


def is_handover(reply: str) -> bool:
    """Whether a reply starts by reporting a commit, a push or a pull request."""
    start = _without_cheer(reply[:200])
    return re.match(_HANDOVER, start) is not None and not re.search(_WENT_WRONG, start.partition(".")[0])


def _says_something(sentence: str) -> bool:
    if is_narration(sentence) or is_handover(sentence) or re.match(r"(?i)\W*here(?:'s| is| are)\b.*:$", sentence):
        return False
    is_label = sentence.endswith(":") and len(sentence.split()) <= _LABEL_WORDS and "`" not in sentence
    lowered = sentence.lower()
    if is_label or re.search(_BESIDE_THE_POINT, lowered):
        return False
    words = stopwords.telling(re.sub(r"\([^()]*\)|[—–/,]", " ", sentence))
    particular = (word for word in words if word not in _STATUS_WORDS and any(map(str.isalpha, word)))
    if any(map(lowered.__contains__, _WORDS_OF_PASSING)) and re.search(_PASSES, lowered):
        return len(list(particular)) > 1 and re.search(_TELLS_OF_WORK, sentence) is not None
    return any(particular)


def _lines(text: str) -> list[tuple[str, bool]]:
    return list(syntax.lines_with_code(text.replace(ECHO_MARK, "").split("\n")))
