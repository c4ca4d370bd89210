"""Whether a piece of a page has enough of an error's words to be about it. A hook loads this, so it stays light."""

from akw.shell import signature

_RUN = 3
_SHARE_IN_PROSE = 0.7
_SHARE_IN_A_QUOTATION = 0.5
_LONG_QUOTATION = 6  # So many words in a row tell an error, however long its line is.


def runs(words: list[str]) -> list[str]:
    """Each three words in a row."""
    return [" ".join(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)]


def key_of(known_as: str) -> str:
    """The key of a piece that is the very error with this signature."""
    return f"= {known_as}"


def keys(known_as: str, words: list[str]) -> list[str]:
    """The keys under which to look for pieces about an error."""
    return [key_of(known_as), *runs(words)]


def is_about(known_as: str, words: list[str], text: str, its_words: list[str], *, is_quotation: bool) -> bool:
    """Whether a piece has the telling part of an error, whose signature and words are given."""
    telling = [word for word in known_as.split() if word in words and word != "#"]
    shared = _longest_shared(words, its_words)
    if not telling or len(shared) < _RUN:
        return False
    share = sum(word in shared for word in telling) / len(telling)
    # A signature may end in the name of what is missing. Its words alone are those of any missing thing.
    name = "" if known_as in " ".join(words) else known_as.rpartition(" ")[2]
    if name not in text:
        return False
    if is_quotation and shared == its_words:
        is_enough = share >= _SHARE_IN_A_QUOTATION or len(shared) >= _LONG_QUOTATION
        return is_enough and _names_nothing_else(text, known_as)
    return share >= _SHARE_IN_PROSE and telling[-1] in shared


def _names_nothing_else(quotation: str, known_as: str) -> bool:
    return signature.of(quotation).rpartition(" ")[2] in known_as.split()


def _longest_shared(words: list[str], others: list[str]) -> list[str]:
    """The longest run of words that both have."""
    text = f" {' '.join(others)} "
    best: list[str] = []
    for start in range(len(words)):
        while start + len(best) < len(words) and f" {' '.join(words[start : start + len(best) + 1])} " in text:
            best = words[start : start + len(best) + 1]
    return best
