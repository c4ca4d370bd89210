"""How much a message's wording suggests something that is meant to last. The prompt hook loads this.

No one sign is enough: most lessons hold no "always" or "never". So each sentence is weighed by a few general ones.
"""

import re

QUOTE_CHARS = 400

_READ_CHARS = 6_000
_LONG_MESSAGE_CHARS = 1_500
_MIN_WORDS = 3
_MAX_GAP_CHARS = 20  # More than this between two sentences is code or pasted output.

_SIGNS = (
    # It says that it lasts.
    (
        3.0,
        r"\b(?:always|never(?! mind)|from now on|going forward|in (?:the )?future|next time|whenever|every time"
        r"|remember|keep in mind|as a rule|convention|immer|niemals|siempre|nunca|toujours|jamais|sempre|всегда"
        r"|никогда)\b|总是|永远|以后|必ず|今後",
    ),
    # It names where rules are kept.
    (
        3.0,
        r"\b(?:to|in|into|your|update|extend) (?:the |our )?@?(?:(?:claude|agents|gemini)\.?md|\.cursorrules)\b",
    ),
    # It speaks for the project.
    (
        2.0,
        r"\bwe(?:'re| (?:\w+ )?(?:want|use|do|don'?t|are|only|prefer|keep|run|deploy))\b|\bour\b"
        r"|\b(?:this|the) (?:repo(?:sitory)?|project|codebase|application)\b",
    ),
    # It states a taste.
    (2.0, r"\bi (?:\w+ ){0,2}(?:prefer|like|hate|want|use|using|expected?|rather)\b"),
    # It sets a norm, or forbids.
    (1.5, r"\b(?:should(?:n'?t)?|must|ha(?:ve|s) to|needs? to|make sure|ensure|assume)\b"),
    (2.0, r"\b(?:don'?t|do not|let'?s not|no need|avoid|stop \w+ing)\b(?! (?:know|understand|see|get|care|fully))"),
    # It chooses between ways.
    (1.0, r"\b(?:instead|rather|only|use|keep|let'?s)\b|, not\b"),
    # It holds for a kind of case, or gives a reason.
    (1.0, r"\b(?:every|each|any|all|everything|before|when|if)\b"),
    (0.5, r"\b(?:because|since|so that|that makes|which)\b"),
    # It is about one thing that is wrong now.
    (-1.5, r"\b(?:fails?|failed|failing|error|broken|crash\w*|investigate|debug|explain|i just|for now|this time)\b"),
    # It asks for one change to what a screen shows.
    (-1.5, r"\b(?:display\w*|appears?|shown?|visible|buttons?|modal|header|colou?rs?|icons?|logos?|tab)\b"),
    (-1.0, r"\bline \d|https?://|\[image"),
)
_ASKS = r"(?:what|why|how|where|which|is|are|does|do|did|should|would|could|can i)\b(?! not)"
_ASKS_WEIGHT = -1.5
_PASTED_LINE = (
    r"\s*(?:[$>#|@\[{}<•]|at |\d+ \||\w+(?:\.\w+)*(?:Error|Exception)\b|(?i:error|warning)\b[:\[])|.*(?:\t|    )"
)
_SENTENCE = r"(?:[^\n.!?。！？]|[.!?](?![\s]|$)|(?<=\b\w)\.)+[.!?。！？]*"


class Passage:
    """The part of a message that is most like a lesson. `core` is its best sentences, and `quote` adds those around."""

    def __init__(self, score: float, core: str, quote: str) -> None:
        self.score = score
        self.core = core
        self.quote = quote


def best_passage(message: str) -> Passage | None:
    """The passage of a message to offer, or None if the person wrote no sentence in it."""
    text = message[:_READ_CHARS]
    sentences = _own_sentences(text)
    if not sentences:
        return None
    scores = [_score(text[start:end]) for start, end in sentences]
    best = scores.index(max(scores))
    first, last = _widened(sentences, scores, best)
    others = sum(max(score, 0) for score in scores[first : last + 1]) - max(scores[best], 0)
    score = scores[best] + min(others, max(scores[best], 0)) / 3
    if len(message) > _LONG_MESSAGE_CHARS and len(sentences) > 10:
        score -= 3  # A specification or a pasted template is full of "must" and "never".
    start, end = sentences[best]
    quote = text[sentences[first][0] : sentences[last][1]]
    return Passage(score, text[start:end][:QUOTE_CHARS].strip(), quote[:QUOTE_CHARS].strip())


def _score(sentence: str) -> float:
    words = sentence.lower().replace("’", "'").strip()
    score = sum(weight for weight, pattern in _SIGNS if re.search(pattern, words))
    return score + _ASKS_WEIGHT * bool(re.match(_ASKS, words))


def _own_sentences(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, outside code and pasted output."""
    found = []
    start = 0
    in_fence = False
    for line in text.split("\n"):
        if "```" in line:
            in_fence = not in_fence if line.count("```") % 2 else in_fence
        elif not in_fence and not re.match(_PASTED_LINE, line):
            for sentence in re.finditer(_SENTENCE, line):
                if sentence[0].count(" ") >= _MIN_WORDS - 1 or not sentence[0].isascii():
                    found.append((start + sentence.start(), start + sentence.end()))
        start += len(line) + 1
    return found


def _widened(sentences: list[tuple[int, int]], scores: list[float], best: int) -> tuple[int, int]:
    """The first and last sentence of the quotation. It takes in neighbours, the likelier first, while there is room."""

    def fits(first: int, last: int) -> bool:
        if first < 0 or last == len(sentences) or sentences[last][1] - sentences[first][0] > QUOTE_CHARS:
            return False
        return all(sentences[place + 1][0] - sentences[place][1] < _MAX_GAP_CHARS for place in range(first, last))

    first = last = best
    while True:
        choices = [(scores[first - 1], first - 1, last)] if fits(first - 1, last) else []
        choices += [(scores[last + 1], first, last + 1)] if fits(first, last + 1) else []
        if not choices:
            return first, last
        _, first, last = max(choices)
