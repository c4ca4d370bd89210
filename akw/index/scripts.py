"""What differs between scripts: the marks that a writer may leave out, and how a word's ending is taken off."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import Stemmer

from akw.base.text import VOWEL_MARKS

HEBREW = "\u05d0-\u05ea"
ARABIC = "\u0620-\u06ff"

_OPTIONAL_MARKS = (
    "[\u0300-\u0305\u0307-\u036f"  # Accents.
    f"{VOWEL_MARKS}"
    "\u093c"  # Devanagari's nukta.
    "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f]"  # What is not seen.
    "|(?<![иИ])\u0306"  # A breve, but for that of й, which is a letter of its own.
)
_LETTERS_TO_FOLD: dict[int, int | str] = {
    **str.maketrans({"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}),
    **str.maketrans("’øØłŁđĐı", "'oOlLdDi"),
    **str.maketrans("ٱىیةک", "اييهك"),
    **str.maketrans("ךםןףץ", "כמנפצ"),
    **str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "0123456789" * 2),
}
_STEMMERS = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
"""By script, the stemmer of its most written language."""
_ARABIC_ARTICLE = "^(?:[وف]?[بك]?ال|[وف]?لل)(?=...)"

stem_english: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord


def folded(text: str) -> str:
    """A text without its accents and vowel marks, and with one form of each letter. Its case is kept."""
    if text.isascii():
        return text
    text = re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", text).translate(_LETTERS_TO_FOLD)


def stem(word: str) -> str:
    """A folded word in lower case without its ending, by the stemmer for the script that it ends in."""
    if word.isascii():
        return stem_english(word)
    language = _STEMMERS.get(unicodedata.name(word[-1], "").partition(" ")[0], "english")
    found = _stemmer(language)(_as_arabic_noun(word) if language == "arabic" else word)
    return found if len(found) * 3 >= len(word) else word  # So little would stand for many other words.


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    stem_word: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
    return stem_word


def _as_arabic_noun(word: str) -> str:
    """A word with the article. The stemmer gives a noun one stem with it, and another without."""
    bare = re.sub(_ARABIC_ARTICLE, "", word)
    if len(bare) < 3 or not re.match(f"[{ARABIC}]", bare):
        return word
    return "ال" + re.sub("ه$", "ة", bare)
