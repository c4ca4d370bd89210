"""How well a claim would read as guidance, with no conversation around it. It decides which lessons come first."""

import re

_SHORT_CHARS = 100
_CHARS_FOR_A_POINT = 60
_MOST_FOR_LENGTH = 2.5
_LEAST_TO_ASK = -3.0

_CODE = r"`[^`]*`"
_HEDGES = (
    r"\b(?:i (?:think|guess|feel|believe|suppose|wonder)|maybe|perhaps|probably|potentially|possibly|not sure"
    r"|(?<!what )(?<!any )(?<!this )(?:kind|sort) of|we (?:could|might))\b"
)
_ASKS = r"\?$|^(?:can|could|did|does|is|should)(?:n'?t)? (?:we|i|it|your?)\b"
# Only in the first sentence: a later one may point at that.
_POINTS_OUTSIDE = (
    r"^(?:it|that|they)\b(?!(?: is|'s) an? )"
    r"|^[^.!?]*\b(?:this|these|those)\b(?!:| (?:repo|project|codebase|code base|team|app|machine|is an? ))"
    r"|^[^.!?]*\b(?:to|on|with|about|like) (?:it|that|them)\W*$"
)
_TELLS_OF_THE_TALK = (
    r"\b(?:i (?:\w+ )?(?:ask|meant|thought)|why (?:did|you)|you did(?:n'?t)?|we (?:said|discussed))\b"
    r"|\b(?:recent|afterwards|earlier|above|below)\b"
)
_PLANS_A_JOB = (
    r"\b(?:we|i) (?:also |still |just )?(?:(?:want|need|would like) to|will)(?! always| never)\b"
    r"|\bwe can\b(?!')|\band then we\b"
)
_DESCRIBES_THE_PRODUCT = (
    r"\b(?:(?:the|an?) (?:end )?(?:users?|ui|page|screen|form|dialog|view|result|call)|clicks?|selected|cases?)\b"
)
_NAMES_THE_WORK = (
    r"\b(?:commit\w*|push\w*|merg\w+|rebas\w+|branch\w*|prs?|pull requests?|\w*releas\w+|publish\w*|deploy\w*|ci"
    r"|test\w*|lint\w*|format\w*|builds?|changelog|dependenc\w+|migrations?|comments?|naming|imports?)\b"
)
_SIGNS = (
    (-1.5, _HEDGES),
    (-1.5, _ASKS),
    (-1.5, _POINTS_OUTSIDE),
    (-1.5, _TELLS_OF_THE_TALK),
    (-1.5, _PLANS_A_JOB),
    (-1.0, _DESCRIBES_THE_PRODUCT),
    (1.0, _NAMES_THE_WORK),
)


def of(claim: str) -> float:
    """Above 0 for a short, plain claim on how work is done. Each thing that makes a claim doubtful takes some off."""
    words = re.sub(_CODE, "code", claim.lower().replace("’", "'").strip())
    for_length = min(max(len(words) - _SHORT_CHARS, 0) / _CHARS_FOR_A_POINT, _MOST_FOR_LENGTH)
    return sum(weight for weight, pattern in _SIGNS if re.search(pattern, words)) - for_length


def is_too_doubtful(claim: str) -> bool:
    """Whether a claim that was said once is not worth asking about. No one sign makes it so."""
    return of(claim) <= _LEAST_TO_ASK
