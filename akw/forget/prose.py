"""Taking a text out of prose, while links keep leading to their pages and akw's own marks stay whole."""

import re
from bisect import bisect_right
from collections.abc import Collection

from akw.base.text import clean, shorten
from akw.capture.echoes import ECHO_MARK
from akw.forget.names import Names
from akw.forget.plan import Sample
from akw.vault.matcher import Hashed, Matcher, Span, replaced

_MAX_SAMPLES = 8
_CONTEXT_CHARS = 40
_SHOWN_CHARS = 240

_VAULT_FOLDER = r"(?:0_configs|1_drafts|2_knowledges|3_intelligences|work)/"
_VAULT_PATH = rf"(?<![\w/.-]){_VAULT_FOLDER}[^\s\[\]()#|`'\"]{{1,500}}\.md\b"
_OWN_MARKS = rf"{re.escape(ECHO_MARK)}|\[REDACTED:[\w -]+\]"
# Where the vault is a folder in another, Obsidian writes the way to it first. That part is prose.
_AFTER_THE_WAY_THERE = (
    rf"(?<=/)(?=\d){_VAULT_FOLDER}"
    r"(?:[^\[\]#|\n]{1,500}(?=(?:[#|][^\[\]\n]{0,500})?\]\])|[^\s\[\]()#|]{1,500}\.md(?=[#)]))"
)
# A link with other folders in it is prose: those are a person's words, and no part of the vault's structure.
_TARGET = rf"(?<=\[\[)(?:{_VAULT_FOLDER}[^\[\]#|\n]+|[^\[\]#|/\n]+)(?=[#|]|\]\])|{_VAULT_PATH}|{_AFTER_THE_WAY_THERE}"
_MARKUP = r"#?\^turn-\d+|#\^[\w-]+(?=[\]|])|(?<!\S)\^[\w-]+(?=\r?$)|(?<=> )\[![\w-]+\]|^[ >]*```\w+(?=\r?$)"
_NAME_IN_A_LINK = r"(?<=[/\[(])[^/\[\]()#|\n]{1,255}?(?=[\]#|]|\.md)"


class Cleaner:
    """Replaces some texts in whatever it is given, and notes what it replaced."""

    def __init__(
        self, texts: Collection[str] = (), hashes: Collection[Hashed] = (), name_hashes: Collection[Hashed] = ()
    ) -> None:
        self.matcher = Matcher(texts, hashes)
        self.names = Names(self.matcher, texts, name_hashes)
        self.where = ""
        """What is being cleaned, for the samples."""
        self.samples: list[Sample] = []
        self.spellings: set[str] = set()
        """Each way in which the texts were found written."""

    def plain(self, text: str) -> str:
        """What someone said, without the texts."""
        return self._replaced(self._with_new_names(text), _OWN_MARKS)

    def markdown(self, text: str) -> str:
        """A page's prose without the texts. A link's target changes as its page's name does."""
        text = self._replaced(self._with_new_names(text), f"(?m){_TARGET}|{_MARKUP}|{_OWN_MARKS}")
        if "[[" not in text and ".md" not in text:
            return text
        return re.sub(_TARGET, lambda target: self.names.cleaned(target[0]), text)

    def _with_new_names(self, text: str) -> str:
        if not self.names.renamed:
            return text
        return re.sub(_NAME_IN_A_LINK, lambda name: self.names.followed(name[0]), text)

    def _replaced(self, text: str, kept_pattern: str) -> str:
        """Replace each match but those that lie inside a match of `kept_pattern`."""
        spans = self.matcher.spans(text)
        if not spans:
            return text
        kept = [match.span() for match in re.finditer(kept_pattern, text)]
        spans = [span for span in spans if not _is_inside(span, kept)]
        for span in spans:
            self._note(text, span)
        return replaced(text, spans)

    def _note(self, text: str, span: Span) -> None:
        start, end = span
        match = text[start:end]
        is_new_spelling = match not in self.spellings
        if is_new_spelling and self.matcher.holds(match):  # Markup may have parted one word from a phrase.
            self.spellings.add(match)
        if len(self.samples) == _MAX_SAMPLES:
            return
        if is_new_spelling or all(sample.where != self.where for sample in self.samples):
            context = " ".join(text[max(start - _CONTEXT_CHARS, 0) : end + _CONTEXT_CHARS].split())
            self.samples.append(Sample(self.where, clean(match), clean(shorten(context, _SHOWN_CHARS))))


def _is_inside(span: Span, ranges: list[Span]) -> bool:
    following = bisect_right(ranges, span[0], key=lambda each: each[0])
    return following > 0 and span[1] <= ranges[following - 1][1]
