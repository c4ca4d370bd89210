"""What a value looks like by itself, whatever stands around it."""

import re

PLAIN = "plain"  # Words, identifiers, paths, versions, addresses and placeholders.
WEAK = "weak"  # A word with a number, or a few random characters: `hunter2`.
ORNATE = "ornate"  # Letters with digits and symbols, as people make passwords.
UUID = "uuid"
HEX = "hex"  # Could as well be a commit or a checksum.
RANDOM = "random"

# The letters that commonly follow each letter in English words and in code. About half of all pairs are here.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baeijlorsuy cacehiklortuy dadegilorsuy eabcdefgilmnpqrstvwxy faefilortuy gaeghilnorsu "
    "haeiortu iabcdefglmnoprstvxz jaeosu kaeis ladefilopstuy mabeilmopsuy nacdefgiklnopstuvy oabcdfgiklmnoprstuvwx "
    "padehiloprstuy qu rabcdefgiklmnorstuvy sacehiklmopqstuwy tacehiloprstuy uabcdefgilmnprst vaeio waehinors xepit "
    "yeimnopst zaeio"
)
_COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])
_HEX_DIGITS = "0123456789abcdefABCDEF"
_SYMBOLS = frozenset("!@#$%^&*?+~")
_SLOT_STARTS = ("[REDACTED:", "[private]", "[forgotten]", "${", "$(", "{{", "#{", "%(", "<%", "$env:", "\\$")
_SLOT_WORDS = ("your", "example", "placeholder", "changeme", "change-me", "change_me", "redacted", "xxxx", "****")
# Symbols that belong to a notation: decorators, entities, versions, revisions, globs, key presses, `user@host`,
# and links to a block.
_NOTATION = (
    r"^[@#^~*]|\*\*|&#|^\D+#L\d+(?:-L\d+)?$|^[a-z\d._-]+(?:[@#~^]v?[\d.]{0,2}|[?*+$])$|(?:Ctrl|Cmd|Alt|Shift)\+"
    r"|^[a-z_-]{3,}@[a-z][a-z\d-]+$|#\^[A-Za-z\d-]+$"
)
# Names that are commonly followed by a number.
_TECHNICAL = frozenset(
    "sha md base utf aes rsa argon pbkdf hs rs es ps oauth saml tls tlsv ssl http ipv int uint float uuid ed curve "
    "secp chacha x win python py node java php ubuntu debian postgres pg mysql sqlite redis iphone ios android "
    "windows es gpt log auth fido pkcs rfc iso cve html css vue react boto psycopg web amd arm latin user line port "
    "step v version page option field param arg value var item host db server scrypt bcrypt blake".split()
)


def shape_of(value: str) -> str:
    """Which of this module's shapes a value has."""
    if len(value) < 6 or not value.isascii() or " " in value or is_placeholder(value):
        return PLAIN
    if _is_hex(value.removeprefix("0x")):
        return HEX
    if value.count("-") == 4 and len(value) == 36 and _is_hex(value.replace("-", "")):
        return UUID
    if _is_address(value):
        return PLAIN
    if _is_random(value):
        return RANDOM
    if _is_ornate(value):
        return ORNATE
    parts = value.replace("_", "-").split("-")
    if len(parts) == 2 and any(len(part) >= 20 and _is_hex(part) for part in parts):
        return HEX  # With a short prefix or a region.
    return WEAK if _is_weak(value) else PLAIN


def is_placeholder(value: str) -> bool:
    """Whether a value is a variable, a template slot or a mask, standing where a secret would."""
    if value.startswith(_SLOT_STARTS) or value.endswith(("...", "…")) or not value.strip("*xX.•…-_ "):
        return True
    if any(map(value.lower().__contains__, _SLOT_WORDS)) and not _is_random(value):
        return True
    if value[0] not in "$<{%":
        return False
    return bool(re.fullmatch(r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)|<[^<>]+>|\{[\w.\[\]]*\}|%\w+%|%\w", value))


def is_unreadable(value: str) -> bool:
    """Whether a run of letters cannot be read as words."""
    return not _is_word(value)


def pieces_of(value: str) -> list[str]:
    """The words and numbers of an identifier, however it joins them."""
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)


def _is_hex(value: str) -> bool:
    return not value.strip(_HEX_DIGITS) and not value.isdigit() and len(set(value)) > 4 and not value.isalpha()


def _is_address(value: str) -> bool:
    """Whether a value is a URL, a mail address, a file's name or a package with its version."""
    if value.startswith(("//", "./", "../", "~/")) or "://" in value:
        return True
    return "." in value and bool(re.search(r"\.[a-z]{1,8}\d?(?:$|[/#@*])|@[v^~]?\d+\.", value))


def _is_word(piece: str) -> bool:
    if len(piece) < 3 or piece.isdigit():
        return False
    piece = piece.lower()
    rare_pairs = sum(piece[at : at + 2] not in _COMMON_PAIRS for at in range(len(piece) - 1))
    return rare_pairs <= len(piece) // 6


def _share_in_words(pieces: list[str]) -> float:
    """How much of the letters is in pieces that read as words."""
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    return sum(map(len, filter(_is_word, pieces))) / letters if letters else 1


def _is_random(value: str) -> bool:
    """Whether a value is long, varied, and made neither of words nor of short parts as names and paths are."""
    value = value[:200]
    if len(value) < 12 or len(set(value)) < 9:
        return False
    runs = re.findall(r"[A-Za-z0-9]+", value)
    longest = max(runs, key=len, default="")
    pieces = pieces_of(value)
    if len(runs) >= 4 and len(longest) >= 4 and {len(run) for run in runs} == {len(longest)} and value.isupper():
        return len(pieces) > len(runs) + 1  # A licence key, in equal groups.
    if len(runs) > 1 and (_is_hex(longest) or longest.isdigit()):
        return False
    if len(longest) >= 12 and ("/" not in value or len(longest) * 2 > len(value)):
        own = pieces_of(longest)
        if len(own) >= 4 and _share_in_words(own) < 0.45:
            return True
    case_changes = sum(value[at].islower() and value[at + 1].isupper() for at in range(len(value) - 1))
    is_choppy = len(pieces) * 3 > len(value) and case_changes >= 2 and len(value) >= 16
    return is_choppy and len(runs) * 5 <= len(value) and _share_in_words(pieces) < 0.55


def _is_ornate(value: str) -> bool:
    if _SYMBOLS.isdisjoint(value) or len(value) < 7 or "/" in value or sum(map(str.isalpha, value)) < 3:
        return False
    if re.search(_NOTATION, value):
        return False
    if _SYMBOLS.intersection(value) == {"%"} and re.search("%[0-7][0-9A-F]", value):
        return False  # A URL's escapes.
    if any(map(str.isdigit, value)):
        return True
    return len(_SYMBOLS.intersection(value[1:-1])) > 1 and not value.islower() and not value.isupper()


def _is_weak(value: str) -> bool:
    pieces = pieces_of(value)
    numbers = [piece for piece in pieces if piece.isdigit()]
    words = [piece for piece in pieces if not piece.isdigit()]
    if not numbers or sum(map(len, words)) < 3 or words[0].lower() in _TECHNICAL:
        return False
    if not value.isalnum():
        # `Summer-2024` could be a password, unlike `AUTH-1234`, `shop-tls-2024` or `v2.14`.
        return bool(re.fullmatch(r"(?:[A-Z][a-z]{2,}[-_.]){1,4}\d{2,}", value))
    if value[0].isdigit():
        return len(pieces) > 3
    if len(numbers) == 1 and len(words) > 1:
        if len(numbers[0]) == 1:
            # A digit in a letter's place, as in `dr4gon`. Not `accessToken2`, nor `html2text`.
            return bool(re.search(r"[a-z][013457][a-z]", value))
        named = pieces[pieces.index(numbers[0]) - 1]
        return named.lower() not in _TECHNICAL  # Not `toBase64`.
    return True
