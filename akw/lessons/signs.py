"""How much a message's wording suggests something that is meant to last. The prompt hook loads this.

No one sign is enough: most lessons hold no "always" or "never". So each sentence is weighed by a few general ones.
"""

import functools
import re

QUOTE_CHARS = 400
READ_CHARS = 6_000

_LONG_MESSAGE_CHARS = 1_500
_MIN_WORDS = 3
_MAX_GAP_CHARS = 20  # More than this between two sentences is code or pasted output.

# The verb of a sentence that tells where a thing is, or how it is done.
_HOW_IT_IS = (
    r"(?:(?:is|are|gets?) (?!(?:merg|push|fix|finish|clos|block|approv|attach|updat)ed)"
    r"(?:\w+ed|kept|built|written|sent|run) (?:as|in|on|at|by|with|through|via|from|to|under)"
    r"|(?:is|are) (?:on|in|at|under|behind|called|named)"
    r"|(?:go(?:es)?|(?:live|run|come|belong|listen|happen|ship|deploy)s?) (?:in|into|on|at|to|through|via|from|under)"
    r"|uses|requires|depends on)\b"
)
# The verb of an order that chooses a way, as in "use cents, never floats".
_TELLS_HOW = (
    r"(?:please )?(?:use|prefer|keep|put|store|write|run|call|return|raise|throw|log|pass|import|name|pin|indent"
    r"|commit|push|merge|rebase|squash|edit|install|deploy) (?!(?:fail|hang|stall|start|stop|run|time)s\b)"
)
# "It never loads" and "it is always null" only describe.
_LASTS = (
    r"\b(?:(?:always|never)(?<!\bis always)(?<!\bis never)"
    r"(?! (?:mind|seen?|heard|g[eo]t|ran|\w+[^su]s|\w\w+[^e]ed)\b)"
    r"|from now on|going forward|in (?:the )?future|future reference|next time(?! i )"
    r"|whenever(?! i (?!say|ask))|every time you"
    r"|remember(?<!n't remember)(?<!to remember)(?<!you remember)(?<!i remember)"
    r"|keep in mind|as a rule|convention|immer|niemals|siempre|nunca|toujours|jamais|sempre|всегда|никогда)\b"
    r"|^(?:always|never)\b(?! mind)|总是|永远|以后|必ず|今後"
    rf"|(?:\b{_HOW_IT_IS}|^{_TELLS_HOW})[^,]*, (?:and |but )?never\b(?! mind)"
)
_NAMES_A_RULES_FILE = (
    r"\b(?:to|in|into|your|update|extend) (?:the |our )?@?(?:(?:claude|agents|gemini)\.?md|\.cursorrules)\b"
)
_FORBIDS = r"\b(?:don'?t|do not|let'?s not|no need|avoid|stop \w+ing)\b(?! (?:know|understand|see|get|care|fully))"
_IS_THE_CUSTOM = (
    r"\b(?:we|(?:this|our) (?:repo|project|codebase|team)) (?:(?:\w+ )?only|prefers?|uses? (?!the|it|th)"
    r"|do(?:es)?(?:n'?t| not) "
    r"(?!need|have|know|see|get|want|work|build))|\bi (?:\w+ )?prefer\b|\bin (?:this|our) (?:repo|project|codebase)\w*,"
    r"|\b(?:must|should|use|don'?t|do not)\b.* in (?:this|our) (?:repo|project|codebase)"
    r"|^(?:every|each|all) .*\bmust\b|\byou always\b.*\bbefore\b|\b(?:i told you|as i said)\b.*\b(?:no"
    r"|not|don'?t|use)\b"
)
_SETS_RIGHT = (
    r"\b(?:use|run|prefer|go(?:es)? in|belongs?|lives?)\b(?! the (?:first|second|other"
    r"|last)).*(?:\binstead\b|\brather than\b|\bnot\b|\bhere\b)"
    r"|\bmust\b(?! have)|\b(?:every|each|all)\b.*\bshould\b|\w[^su]s should\b|, never\b"
    r"|\bwe (?!(?:don'?t )?need|want|have|can|should|could|are|were|did|will)\w"
    r"|(?:^|[,:;-] )(?:please )?(?:don'?t|do not|avoid|stop \w+ing) (?!\w+ (?:it|that|this)\b)"
)
_NORM = r"\b(?:should\w*|must|ha(?:ve|s) to|use|prefer|only|instead|rather|we|our|every|each|before)\b|, not\b"
_FRAMING = (
    r"(?i)\b(?:(?:as |like )?i(?:'ve)? (?:already )?(?:said|told you|mentioned)(?: before| already| earlier)?"
    r"|i(?:'ve)? changed my mind|keep in mind|going forward|from now on|in (?:the )?future|for future reference"
    r"|next time|as a rule|once more|reminder)\b[,:]?"
)
# "Always", "never" and "must" that tell of a failing of the user's, or guess at the past.
_ONLY_TELLS = (
    r"\bi (?:always|never) (?:forget|remember|wonder|struggle|confuse|mix|lose|miss|end up|know|knew|underst\w+)\b"
    r"|\b(?:must|should|[cw]ould|might|may) (?:never|always) have (?:been|gone|got\w*|had"
    r"|(?:\w+ed|run|sent|made|left|done)(?= (?:the|an?|it|that|this|them|my|our|to|in|on|at)\b|[,.!]|$))"
)
_NAMES_NOTHING = frozenset(
    """
    no nope ok okay oh wait please actually and but so i we you always never ever not don't dont do does doing did stop
    should must it that this those these them like again way thing more any anymore from now on going forward next time
    remember keep in mind the future said told
    """.split()
)
_NO_SUBJECT = (
    r"(?:i|you|it|its|this|that|these|those|they|there|here|my|your|which|what|where|who|when|if|to|and|let's|off|up"
    r"|please|then|just|now|can|will|should|sure)"
)
_FACT = rf"(?:(?:the|our|all) )?(?:(?!(?:{_NO_SUBJECT}|the|an?|our|all) )[^\s,:]+ ){{1,4}}{_HOW_IT_IS} \S"
_IS_NEWS = r"\b(?:still|again|now|already|currently|wrong|above|below|progress|instead|too)\b|\?"
_IS_FOR_NOW = r"\b(?:for now|this time|yet|today|right now|this one|i just)\b"
_REQUEST = (
    r"(?i)\W*(?:(?:also|ok(?:ay)?|great|please|and|now|so)\W+)*(?:can|could|fix|add|update|check|run|create|remove|make"
    r"|commit|implement|review|mark|delete|what|why|how|is|are|does|should|analy[sz]e|explain|change|plan|move|write"
    r"|investigate|set ?up|go|continue|read|look|refactor|rename|i(?: want|'d like| need) to)\b"
)


class _Sign:
    """One of `words`, or one of `phrases`. A phrase is searched for only in a sentence that has one of its `cues`."""

    def __init__(self, weight: float, words: str, phrases: str = "", cues: str = "") -> None:
        self.weight = weight
        self.words = frozenset(words.split())
        self.phrases = phrases
        self.cues = frozenset(cues.split())


_CUES_OF_LASTING = """
    always never now forward future next whenever every remember mind rule convention
    immer niemals siempre nunca toujours jamais sempre
"""
_CUES_OF_A_RULES_FILE = "claude agents gemini claudemd agentsmd geminimd cursorrules"
_CUES_OF_A_CUSTOM = "we repo project codebase team repository repos projects prefer must told said"
_CUES_OF_A_RULE = frozenset(f"{_CUES_OF_LASTING} {_CUES_OF_A_RULES_FILE} {_CUES_OF_A_CUSTOM}".split())
_SIGNS = (
    _Sign(3.0, "", _LASTS, _CUES_OF_LASTING),
    _Sign(3.0, "", _NAMES_A_RULES_FILE, _CUES_OF_A_RULES_FILE),
    # It speaks for the project.
    _Sign(
        2.0,
        "our",
        r"\bwe(?:'re| (?:\w+ )?(?:want|use|do|don'?t|are|only|prefer|keep|run|deploy))\b"
        r"|\b(?:this|the) (?:repo(?:sitory)?|project|codebase|application)\b",
        "we repo repository project codebase application",
    ),
    # It states a taste.
    _Sign(
        2.0,
        "",
        r"\bi (?:\w+ ){0,2}(?:prefer|like|hate|want|use|using|expected?|rather)\b",
        "i",
    ),
    # It sets a norm, or forbids.
    _Sign(
        1.5,
        "should shouldnt must ensure assume",
        r"\b(?:shouldn't|ha(?:ve|s) to|needs? to|make sure)\b",
        "shouldn have has need needs sure",
    ),
    _Sign(2.0, "", _FORBIDS, "don dont not need avoid stop"),
    # It chooses between ways.
    _Sign(1.0, "instead rather only use keep lets", r"\blet's\b|, not\b", "let not"),
    # It holds for a kind of case, or gives a reason.
    _Sign(1.0, "every each any all everything before when if"),
    _Sign(0.5, "because since which", r"\b(?:so that|that makes)\b", "so makes"),
    # It is about one thing that is wrong now.
    _Sign(
        -1.5,
        "fail fails failed failing error broken investigate debug explain",
        r"\b(?:crash\w*|a plan)\b|" + _IS_FOR_NOW,
        "crash crashes crashed crashing plan now time yet today one just",
    ),
    # It points at what is in front of the user, or at what happened.
    _Sign(
        -1.0,
        "was were did didnt been currently",
        r"^\W*(?:it|this|that)\b(?! (?:repo|project|codebase|is an? ))|\bdidn't\b",
        "it this that didn",
    ),
    # It answers the agent's question, or asks why it did something.
    _Sign(-1.0, "yes agreed why", r"^\d+\. |\bi (?:meant|thought)\b", "meant thought 1 2 3 4 5 6 7 8 9"),
    # It only wonders.
    _Sign(-1.0, "maybe perhaps potentially might", r"\b(?:i feel|not sure)\b", "feel sure"),
    # It asks for one change to what a screen shows.
    _Sign(
        -1.5,
        """
        display displays displayed displaying appear appears show shown visible button buttons modal header
        color colors colour colours icon icons logo logos tab
        """,
    ),
    _Sign(-1.0, "", r"\bline \d|https?://|\[image", "line http https image"),
)
_ASKS = r"(?:what|why|how|where|which|is|are|does|do|did|should|would|could|can i)\b(?! not)"
_ASKS_IF_NOT = (
    r"(?:(?:did|does|is|are|was|were|has|have|should|would|could)n'?t (?:we|i|you|your|our|it|th\w+)"
    r"|don'?t (?:we|i))\b"
)
_ASKS_WEIGHT = -1.5
_PASTED_LINE = r"\s*(?:[$>#|@\[{}<•]|at |\d+ \||\w+(?:\.\w+)*(?:Error|Exception)\b|(?i:error|warning)\b[:\[])"
_SENTENCE = r"(?:[^\n.!?。！？]++|[.!?](?![\s]|$)|(?<=\.\w)\.)+[.!?。！？]*"


class Passage:
    """The part of a message that is most like a lesson. `core` is its best sentences, and `quote` adds those around."""

    def __init__(self, score: float, core: str, quote: str) -> None:
        self.score = score
        self.core = core
        self.quote = quote


def best_passage(message: str) -> Passage | None:
    """The passage of a message to offer, or None if the person wrote no sentence in it."""
    text = message[:READ_CHARS]
    sentences = own_sentences(text)
    if not sentences:
        return None
    scores = [score_of(text[start:end]) for start, end in sentences]
    best = scores.index(max(scores))
    first, last = widened(sentences, scores, best, best, set())
    score = score_in_message(message, scores, best, first, last)
    start, end = sentences[best]
    quote = text[sentences[first][0] : sentences[last][1]]
    return Passage(score, text[start:end][:QUOTE_CHARS].strip(), quote[:QUOTE_CHARS].strip())


def score_of(sentence: str) -> float:
    plain = _plain(sentence)
    words = set(re.findall(r"\w+", plain))
    may_be_unspaced = not plain.isascii()
    score = _ASKS_WEIGHT * bool(re.match(_ASKS, plain))
    for sign in _SIGNS:
        is_cued = not words.isdisjoint(sign.cues) or (may_be_unspaced and sign.phrases)
        if not words.isdisjoint(sign.words) or (is_cued and re.search(sign.phrases, plain)):
            score += sign.weight
    return score


def score_in_message(message: str, scores: list[float], best: int, first: int, last: int) -> float:
    """The score of a message's sentence, to which those from `first` to `last` around it add a little."""
    own = max(scores[best], 0)
    others = sum(max(score, 0) for score in scores[first : last + 1]) - own
    score = scores[best] + min(others, own) / 3
    if len(message) > _LONG_MESSAGE_CHARS and len(scores) > 10:
        score -= 3  # A specification or a pasted template is full of "must" and "never".
    return score


def states_a_rule(sentence: str, *, corrects: bool = False) -> bool:
    """Whether a sentence says how things are to be done beyond the job in hand. Less will do in a correction."""
    words = _plain(sentence)
    if not corrects and words.isascii() and _CUES_OF_A_RULE.isdisjoint(re.findall(r"\w+", words)):
        return False
    only_asks = re.match(_ASKS, words) and not re.match(r"[cw]ould you\b", words)
    if only_asks or re.match(_ASKS_IF_NOT, words) or re.search(_IS_FOR_NOW, words):
        return False
    if re.search(_LASTS, words) or re.search(_IS_THE_CUSTOM, words):
        return True
    if re.search(_NAMES_A_RULES_FILE, words) and re.search(r"\b(?:that|remarks?|note|rule)\b|: ", words):
        return True
    return corrects and re.search(_SETS_RIGHT, words) is not None


def sets_a_norm(sentence: str) -> bool:
    """Whether a sentence says what is wanted or customary. One that does not is no lesson, however often it is said."""
    words = _plain(sentence)
    if words.endswith("?") or re.search(_IS_FOR_NOW, words):
        return False
    return any(re.search(pattern, words) for pattern in (_FORBIDS, _NORM))


def states_a_fact(sentence: str) -> bool:
    """Whether a sentence tells how a named thing is set up. It has no other sign, so it counts only if said again."""
    words = _plain(sentence)
    if not re.match(_FACT, words) or is_a_request(words):
        return False
    return not (re.search(_IS_NEWS, words) or re.search(_IS_FOR_NOW, words))


def names_nothing(words: str) -> bool:
    """Whether words only point at something, as "never do that" does."""
    return _NAMES_NOTHING.issuperset(re.findall(r"[\w']+", _plain(words)))


def is_a_bare_order(sentence: str) -> bool:
    """Whether a sentence only calls a slash command or has the agent wait, and says nothing of how to work."""
    return re.match(r"/[\w:-]+ |wait (?:for|until) ", _plain(sentence)) is not None and score_of(sentence) <= 0


def without_framing(sentence: str) -> str:
    """A sentence without the words that only say that it is a lesson. Two wordings are compared by the rest."""
    return re.sub(_FRAMING, "", sentence).strip() or sentence


def is_a_request(sentence: str) -> bool:
    return re.match(_REQUEST, sentence) is not None


@functools.lru_cache(64)  # Each sentence is asked several questions.
def _plain(sentence: str) -> str:
    words = sentence.lower().replace("’", "'").strip()
    return re.sub(_ONLY_TELLS, "did", words) if "always" in words or "never" in words else words


def own_sentences(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, outside code and pasted output."""
    found = []
    start = 0
    in_fence = False
    for line in text.split("\n"):
        if "```" in line:
            in_fence = not in_fence if line.count("```") % 2 else in_fence
        elif line and not (in_fence or "\t" in line or "    " in line or re.match(_PASTED_LINE, line)):
            for sentence in re.finditer(_SENTENCE, line):
                if sentence[0].count(" ") >= _MIN_WORDS - 1 or not sentence[0].isascii():
                    found.append((start + sentence.start(), start + sentence.end()))
        start += len(line) + 1
    return found


def fits(sentences: list[tuple[int, int]], first: int, last: int) -> bool:
    """Whether these sentences exist, follow one another, and are short enough to quote."""
    if first < 0 or last == len(sentences) or sentences[last][1] - sentences[first][0] > QUOTE_CHARS:
        return False
    return all(sentences[place + 1][0] - sentences[place][1] < _MAX_GAP_CHARS for place in range(first, last))


def widened(
    sentences: list[tuple[int, int]], scores: list[float], first: int, last: int, taken: set[int]
) -> tuple[int, int]:
    """The first and last sentence of a quotation. It takes in free neighbours, the likelier first, as room allows."""
    while True:
        choices = []
        if first - 1 not in taken and fits(sentences, first - 1, last):
            choices.append((scores[first - 1], first - 1, last))
        if last + 1 not in taken and fits(sentences, first, last + 1):
            choices.append((scores[last + 1], first, last + 1))
        if not choices:
            return first, last
        _, first, last = max(choices)
