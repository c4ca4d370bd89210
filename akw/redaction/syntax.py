"""Places that a protocol, a language or a file format keeps for a secret."""

import re
from collections.abc import Callable, Iterator


def _is_literal(value: str) -> bool:
    from akw.redaction import shape  # Most texts with a URL in them never get this far.

    is_slot = value.lower().replace("_", "") in ("password", "pass", "passwd", "pwd", "pw", "token", "apikey")
    is_slot = is_slot or bool(re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|BASE64", value))
    return not is_slot and not shape.is_placeholder(value)


def _is_odd(value: str) -> bool:
    from akw.redaction import shape

    return shape.shape_of(value) != shape.PLAIN


def _is_credential(value: str) -> bool:
    return _is_literal(value) and (_is_odd(value) or any(map(str.isdigit, value)))


def _is_account_in_base64(value: str) -> bool:
    import binascii

    try:
        decoded = binascii.a2b_base64(value + "==")
    except binascii.Error:
        return False
    return b":" in decoded and decoded.isascii() and decoded.decode().isprintable()


def _is_no_description(word: str) -> bool:
    """Whether a long word does not end as those do that say something about a password, such as "incorrect"."""
    return not re.search(r"(?:ed|ing|ble|less|ly|al|[ae]nt|ect|ive|[oa]ry|ure|[ae]te|ous|ic|ion|ere|text|set)$", word)


def _is_a_phrase(value: str) -> bool:
    return _is_literal(value) and bool(re.fullmatch(r"[a-z]+(?:[ -][a-z]+){2,}", value))


# Looking back from each slash is much quicker than looking for these words.
_AFTER_A_LINKS_PURPOSE = "|".join(
    f"(?<={word}.)" for word in "reset password token hook hooks invite verify magic confirm".split()
)

# The kind, one or two texts that the lower-cased text must hold, a regex whose one group is the value, and its test.
_RULES: list[tuple[str, tuple[str, ...], str, Callable[[str], bool]]] = [
    (
        "url_password",
        ("://", "@"),
        r"://[^\s:/\"'\[]{0,128}:([^\s/\"]{1,512}|(?!\d+[/?#\"',)])[^\s@\"]{1,128})@(?=[\w\[$<{])",
        _is_literal,
    ),
    ("url_password", ("://", "@"), r"://([\w-]{16,256})@", _is_odd),
    ("url_password", ("@tcp(",), r"\w:([^\s:]{1,128})@tcp\(", _is_literal),
    ("secret", ("://",), rf"[/:](?=[\w-]{{20}})(?:{_AFTER_A_LINKS_PURPOSE})([\w-]+)", _is_odd),
    ("secret", ("://", "/bot"), r"/bot\d{5,12}:([\w-]{20,})", _is_odd),
    (
        "authorization",
        ("authorization",),
        r"""(?i)authorization\\?["']?\]?\s{0,4}[:=,]\s{0,4}\\?["'`]?(?:basic|bearer|token|apikey)[ \t]{1,4}"""
        r"([\w~+/.=:|-]{6,})",
        _is_credential,
    ),
    ("authorization", ("basic ",), r"\bBasic ([A-Za-z0-9+/]{8,}={0,2})", _is_account_in_base64),
    ("cookie", ("cookie:",), r"(?i)\bcookie: ?([\w.-]{1,64}=(?![$<{\[])[^\n\"'`]{12,})", _is_literal),
    ("password", ("identified ",), r"""(?i)identified (?:with \w{1,40} )?by ["']([^"'\n]{1,256})["']""", _is_literal),
    ("password", ("password '",), r"(?i)(?:PASSWORD(?-i:(?<=D))|with password) '([^'\n]{1,256})'", _is_literal),
    ("password", ("password>",), r"(?i)<[\w:.-]{0,30}password(?: [^<>]{0,200})?>([^<>\s]{4,256})</", _is_literal),
    (
        "password",
        ("login ", "password "),
        r"\bmachine \S{1,99}\s{1,20}login \S{1,99}\s{1,20}password (\S+)",
        _is_literal,
    ),
    ("password", ("chpasswd",), r"""\w:([^\s"':]{1,128})["']? ?\| ?(?:sudo )?chpasswd""", _is_literal),
    ("password", ("sudo -s",), r"""echo ["']?([^\s"']{1,128})["']? ?\| ?sudo -S""", _is_literal),
    ("password", (":5432:",), r"(?m):5432:[\w*-]{1,64}:[\w*.-]{1,64}:(\S{1,256})$", _is_literal),
    ("password", (":*:",), r"(?m):\*:[\w*.-]{1,64}:([^\s:]{4,256})$", _is_odd),
    ("password", ("pin is ",), r"(?i)\bpin is (\d{4,12})\b", _is_literal),
    ("password", ("--pass",), r"""--pass(?:word|phrase) ["']([^"'\n]{4,256})["']""", _is_literal),
    ("password", ("pass", " is "), r"""(?i)pass(?:word|phrase) is ["'“]([^"'”\n]{8,128})["'”]""", _is_a_phrase),
    ("password", ("--password ",), r"--password ([a-z]{10,64})(?=\s--?\w|\n|$)", _is_no_description),
    ("password", ("password to ",), r"""password to ["']([a-z]{8,64})["']""", _is_no_description),
    (
        "password",
        ("password is ",),
        r"(?im)\b(?:my|our|the)(?: \w{1,20})? password is ([a-z]{10,64}|\d{4,20})(?=[.,]?$|[.,] )",
        _is_no_description,
    ),
]


def find(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each secret that a rule finds."""
    for kind, needs, regex, is_secret in _RULES:
        if needs[0] in lowered and needs[-1] in lowered:
            for match in re.finditer(regex, text):
                if not text.endswith("[REDACTED:", 0, match.start(1)) and is_secret(match[1]):
                    yield match.start(1), match.end(1), kind
