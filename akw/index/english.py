"""Telling English from other languages, by the few words that no English prose goes long without."""

OTHER_LANGUAGE = "¬english"
"""The term by which the index marks a page in another language. No text gives it."""

_ONLY_ENGLISH = [f" {term} " for term in "the and with that this you from when not it should must how what whi".split()]
_ALSO_ELSEWHERE = [f" {term} " for term in "to is of for are be".split()]
_TERMS_FOR_EACH = 100  # Prose has one in ten. A page that is mostly code has far fewer.


def is_in(terms: str, *, is_ascii: bool) -> bool:
    """Whether a text is English, given its `analyser.joined_terms`. One with no such word, such as a list, is not."""
    terms = f" {terms}"
    missing = terms.count(" ") // _TERMS_FOR_EACH + 1
    for word in _ONLY_ENGLISH + _ALSO_ELSEWHERE if is_ascii else _ONLY_ENGLISH:
        missing -= len(terms.split(word, missing)) - 1  # Unlike `count`, this stops once it has enough.
        if missing <= 0:
            return True
    return False


def has_other_letters(text: str) -> bool:
    """Whether a text has a letter that English does not."""
    return not text.isascii() and any(char.isalpha() and not char.isascii() for char in text)
