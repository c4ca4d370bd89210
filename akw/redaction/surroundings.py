"""The words that stand near a value, nearest first: on its line, on the lines that lead to it, and after it."""

import re

from akw.redaction import labels

_REACH = 400  # Characters. A bound on the work for each value keeps the whole linear.
_LINE_REACH = 160
_REACH_AFTER = 80
_MAX_WORDS = 16
_MAX_NAME_WORDS = 3
_PREPOSITIONS = frozenset("of for before after with without from in on at not no".split())
# Words that say "is", in several languages.
_LINKS = frozenset(
    "is was are be to as now it s ist lautet est es é è e är er on to là adalah это равен 是 は 는 은".split()
)
# Words that only carry a value, so that `name="password" value="…"` reads as "password …".
_CARRIERS = frozenset(
    "value values val default content string str td dd span div pre b r u strong em li p br tr cdata parameter "
    "the a an my our your this new plain bash sh json yaml".split()
)


class Surroundings:
    """What is said around one value. `before` and `after` hold a label for each word that counts."""

    def __init__(self, text: str, start: int, end: int) -> None:
        *above, line = text[max(start - _REACH, 0) : start].split("\n")
        rest, _, below = text[end : end + _REACH_AFTER].partition("\n")
        self.line = line
        self.rest = rest
        own = _words(line[-_LINE_REACH:])
        self.is_linked = line.rstrip(" \t\"'`*").endswith((":", "=", "：")) or bool(own and own[-1] in _LINKS)
        self.is_named = bool(re.search(r"""(?:^|[,{(;])[\s"'+-]*(?:\w+ )?[\w.$-]+["']?\s*[:=][\s"']*$""", line[-80:]))
        self.before = _labels(own, backwards=True)
        if not any(word.strip("\0") for word in own if _counts(word)):
            # The value stands alone, so what it is was said above.
            self.before = _labels(_words(" ".join(_last_said(above))) + own, backwards=True)
            self.is_named = False
        self.heading = _heading(above, line)
        if own[-1:] == ["value"] and below.lstrip(' "').startswith(("name", "key")) and line.lstrip()[:1] in "-{":
            self.before = [labels.label_of_name(below.partition("\n")[0])]
        following = _words(re.split(r"[.;] ", rest, maxsplit=1)[0])
        self.is_explained = bool(following) and following[0] in _LINKS and not rest.startswith((",", ")"))
        self.after = _labels(following, backwards=False)
        self.comment = _comment(rest)


def _comment(rest: str) -> str:
    """The label of a comment that does no more than name the quoted value before it, as `# auth token` does."""
    if not rest.startswith(("'", '"')):
        return labels.NOTHING
    comment = rest.lstrip("'\")]},; \t")
    if not comment.startswith(("#", "//", "/*", "-- ")):
        return labels.NOTHING
    words = [word for word in _words(comment) if _counts(word)]
    is_a_name = len(words) <= _MAX_NAME_WORDS and _PREPOSITIONS.isdisjoint(words)
    return labels.label_of_name(comment) if is_a_name else labels.NOTHING


def _words(text: str) -> list[str]:
    if "<" in text:
        text = re.sub(r"</[\w:.-]{1,40}>|<code>", " ", text)
    return labels.words_of(text)


def _counts(word: str) -> bool:
    return word not in _LINKS and word not in _CARRIERS


def _labels(words: list[str], *, backwards: bool) -> list[str]:
    places = [at for at, word in enumerate(words) if _counts(word)]
    nearest = places[::-1] if backwards else places
    return [labels.label_at(words, at) for at in nearest[:_MAX_WORDS]]


def _last_said(lines: list[str]) -> list[str]:
    """The last line with words of its own, past blanks, fences, other values and a `type:` of a name/value pair."""
    for line in reversed(lines):
        words = [word for word in _words(line) if _counts(word) and word.strip("\0")]
        if words and words[0] not in ("type", "sensitive", "description"):
            is_taken = "\0" in line and not line.rstrip().endswith(":")  # That line's label has its value already.
            return [] if is_taken else [line]
    return []


def _heading(lines: list[str], line: str) -> str:
    """The label of the key under which a line is indented, as in YAML and JSON."""
    indent = len(line) - len(line.lstrip())
    for outer in reversed(lines):
        if outer.strip() and len(outer) - len(outer.lstrip()) < indent:
            return labels.label_of_name(outer) if outer.rstrip().endswith((":", "{", "[")) else labels.NOTHING
    return labels.NOTHING
