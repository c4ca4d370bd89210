"""Whether a prompt is so plainly a lesson that the agent should hear of it. The hook loads this for every prompt."""

import re

from akw.lessons import signs

_READ_CHARS = 6_000
_LEAST_SCORE = 4.5
_LEAST_SCORE_OF_A_RULE = 2.0

# No prompt gets far without one of these, and looking for them needs no pattern.
_WORDS = (
    *"always|never|now on|going forward|future|next time|whenever|every time|remember|in mind|as a rule".split("|"),
    *"convention|prefer|we use|we only|we do|we want|t use|i want|rather|claude.md|agents.md|gemini.md".split("|"),
    *"immer|niemals|siempre|nunca|toujours|jamais|sempre|всегда|никогда|总是|永远|以后|必ず|今後".split("|"),
)
# It is worded as a rule. "The page never loads" is not.
_RULE = (
    r"(?:^|[,:;-] |\b(?:we|you|should|must|please|and|but|to) )(?:always|never(?! mind))\b(?! (?:\w+ed|did|said|ran)\b)"
    r"|\b(?:from now on|going forward|next time|keep in mind|as a rule|in (?:the )?future,|i prefer)"
    r"|\b(?:btw|fyi|by the way|also|actually|note that|no) we (?:only |don'?t |do not )?use\b"
    r"|(?:^|[,:;-] )(?:please )?(?:remember\b|we (?:only |don'?t |do not )?use\b|(?:don'?t|do not) (?:ever )?use\b)"
    r"|\b(?:ab jetzt|niemals|a partir de ahora|désormais|всегда|никогда)\b|永远|以后|必ず|今後"
)


def lesson_in(prompt: str) -> str:
    """The sentence of a prompt that is plainly a lesson, or ""."""
    lowered = prompt[:_READ_CHARS].lower()
    if not any(word in lowered for word in _WORDS):
        return ""
    passage = signs.best_passage(prompt)
    if passage is None or passage.score < _LEAST_SCORE_OF_A_RULE or signs.names_nothing(passage.quote):
        return ""
    is_plain = passage.score >= _LEAST_SCORE or re.search(_RULE, passage.core.lower().replace("’", "'"))
    return passage.core if is_plain else ""
