"""What an observed pitfall's page says of its error, apart from the words that akw puts on every one."""

import re
from dataclasses import dataclass

from akw.index import stopwords
from akw.known_errors import mentions
from akw.markdown.page import Page
from akw.review import proposal_page
from akw.shell import signature

_OPENING = r"This error came up in ([\d,]{1,9}) sessions?\. What worked in (\d{1,9}) of them: "
_OF_ANY_ERROR = frozenset("module named package find found command file directory argument unexpected".split())


@dataclass(frozen=True)
class Pitfall:
    error: str
    fix: str
    """What worked, or the claim that a person wrote in its place."""
    sessions: int = 0
    """In how many it came up. This and `worked_in` are 0 once a person has reworded the claim."""
    worked_in: int = 0

    @property
    def claim(self) -> str:
        """The error and its fix, as a row of a list."""
        return f"{self.error.rstrip('.:')}. {'What worked: ' if self.sessions else ''}{self.fix}"

    @property
    def commands(self) -> set[str]:
        """The commands of its fix."""
        return set(re.findall(r"`([^`]+)`", self.fix))

    @property
    def names(self) -> set[str]:
        """The words that tell its error from others."""
        return {word for word in telling_words(self.error) if not mentions.has_sign(word)} - _OF_ANY_ERROR

    @property
    def subject(self) -> str:
        """The words by which to look for pages on the same thing."""
        return " ".join([*sorted(self.names), *sorted(self.commands)])


def read(page: Page) -> Pitfall | None:
    """The pitfall on a page, whether it waits or was decided, or None for any other page."""
    if page.get("kind") != "pitfall" or proposal_page.evidence_of(page) != proposal_page.OBSERVED:
        return None
    claim = proposal_page.claim_of(page)
    opening = re.match(_OPENING, claim)
    if opening is None:
        return Pitfall(page.title, claim)
    return Pitfall(page.title, claim[opening.end() :], int(opening[1].replace(",", "")), int(opening[2]))


def telling_words(text: str) -> set[str]:
    return set(stopwords.telling(" ".join(signature.words_of(text))))
