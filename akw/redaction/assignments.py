"""Values assigned to a name such as `password`. They may be of any shape, so the work is to tell them from code."""

import re
from collections.abc import Iterator

from akw.redaction import labels, shape

_QUOTED = r"""[bru@]?(\\?["'`])((?:(?!\1)(?:\\.|[^\n]))*+)"""
# A bare value ends where another setting of a query or a connection string begins.
_BARE = r"""(?:[^\s"'`&;,，。]|[&;,](?!\s|$|[&;]|\w{1,30}=|(?<=;)\w{1,30} \w{1,30}=))++"""
_LONG = 200  # No name is looked for inside a longer value, which keeps the time linear.
_KEYWORDS = frozenset(
    "str string bytes int bool boolean number text any object none null nil undefined true false yes no required "
    "optional await new not self this async function lambda const let var empty missing invalid expired write read "
    "inherit bearer basic varchar char include omit hidden unknown unset never default disabled enabled auto prompt "
    "same-origin ask input incorrect wrong correct valid reset changed unchanged masked encrypted hashed todo".split()
)
# Words that mark a value as a label, a message or another name.
_TALK = frozenset(
    "password passwords pass passwd pwd passphrase token secret key api credentials enter must the is are not please "
    "invalid required of to de a an should cannot be too least characters in for from with or and passe".split()
)


def find(text: str, signs: list[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
    """The secrets that follow these signs, each of which comes with the start of its name's stem."""
    done = 0
    for stem_start, sign_end in signs:
        if stem_start < done:
            continue
        name, sign = _name_and_sign(text, stem_start, sign_end)
        start, end, is_secret = _assigned(text, name, sign, stem_start, sign_end)
        if is_secret:
            yield start, end, "secret"
        if is_secret or end - start > _LONG:
            done = end


def find_in_pairs(text: str, pairs: list[tuple[int, int, int]]) -> Iterator[tuple[int, int, str]]:
    """The secrets whose name is in a field of its own, as in `name: DB_PASS` above `value: …`."""
    done = 0
    for name_start, name_end, sign_end in pairs:
        if name_start < done:
            continue
        start, end, is_secret = _assigned(text, text[name_start:name_end], text[sign_end - 1], name_start, sign_end)
        if is_secret:
            yield start, end, "secret"
        if is_secret or end - start > _LONG:
            done = end


def _assigned(text: str, name: str, sign: str, stem_start: int, sign_end: int) -> tuple[int, int, bool]:
    """The start and end of the value after a sign, and whether it is a secret."""
    label = labels.label_of_name(name)
    if label not in (labels.PASSWORD, labels.SECRET):
        return sign_end, sign_end, False
    gap = text[sign_end : sign_end + 40].removeprefix("** ")
    start = min(sign_end + 40, len(text)) - len(gap.lstrip(" \t"))
    if text.startswith(("'", '"', "`", "\\"), start) or text.startswith(("'", '"'), start + 1):
        quoted = re.compile(_QUOTED).match(text, start)
    else:
        quoted = None
    if quoted:
        start, end = quoted.span(2)
        is_secret = not _closes_a_string(quoted) and _is_secret(name, label, quoted[2], is_literal=True)
    elif bare := re.compile(_BARE).match(text, start):
        end = bare.end()
        is_setting = _is_setting(text, name, sign, stem_start, bare)
        is_secret = _is_bare_secret(name, label, bare[0], is_setting=is_setting)
        if not is_setting or "(" not in bare[0]:
            end = start + len(bare[0].rstrip(".)]}"))
    else:
        return sign_end, sign_end, False
    return start, end, is_secret


def _name_and_sign(text: str, stem_start: int, sign_end: int) -> tuple[str, str]:
    """The name, with the word before it where a space parts them as in "API key", and what follows the name."""
    before = text[max(stem_start - 40, 0) : stem_start]
    start = len(before)
    while start and (before[start - 1].isalnum() or before[start - 1] in "_.- "):
        start -= 1
    end = stem_start
    while end < sign_end and (text[end].isalnum() or text[end] in "_.-"):
        end += 1
    name = " ".join((before[start:] + text[stem_start:end]).split()[-2:])
    return name, text[end:sign_end]


def _closes_a_string(quoted: re.Match[str]) -> bool:
    """Whether the quote ends a string rather than begins one, as in `input("Password: ")`."""
    line = quoted.string[max(quoted.start() - _LONG, 0) : quoted.start()].rpartition("\n")[2]
    return line.count(quoted[1]) % 2 == 1 and quoted[2][:1] in ") ,+;.]}%|:>"


def _is_setting(text: str, name: str, sign: str, stem_start: int, value: re.Match[str]) -> bool:
    """Whether this is a line of a settings file or a shell, where a bare word is no variable."""
    following = text[value.end() : value.end() + 1]
    if sign == "=" and text[value.start() - 1] == "=":
        line = text[max(stem_start - 60, 0) : stem_start].rpartition("\n")[2]
        return name.split()[-1].isupper() or ("(" not in line and following != ",")
    return sign.strip() == ":" and following in ("", "\n", "\r") and value[0][-1] not in ".)}"


def _is_bare_secret(name: str, label: str, whole: str, *, is_setting: bool) -> bool:
    """Tell `DB_PASSWORD=hunter2` from code such as `token = get_token(user)` and from prose."""
    value = whole.rstrip(".)]}")
    if not value or value[0] in "[{(|>=" or shape.is_placeholder(whole):
        return False
    if re.match(r"[&*!$]?[A-Za-z_][\w.:?]*?(?:[(\[<]|!\(|->|::|\??\.[A-Za-z_])", value):
        # A call, a subscript, a generic type or an attribute, unless it is a generated password with such a mark in it.
        letters = "".join(filter(str.isalnum, value))
        is_chosen = label == labels.PASSWORD and re.fullmatch(r"[A-Z]\w+\.\w+\d\d\W?", value)
        return is_setting and (bool(is_chosen) or shape.shape_of(letters) == shape.RANDOM)
    return _is_secret(name, label, value, is_literal=is_setting)


def _is_secret(name: str, label: str, value: str, *, is_literal: bool) -> bool:
    """Judge a value. One that is not `is_literal` may be a variable, a type or the start of a sentence."""
    if len(value) < 4 or value.lower() in _KEYWORDS or shape.is_placeholder(value):
        return False
    words = labels.head_of(name)
    form = shape.shape_of(value)
    if value.startswith(("/", "~/", "./", "../")) and form != shape.RANDOM:
        return False
    if form == shape.WEAK:
        return (label == labels.PASSWORD and words[-1] != "credentials") or (is_literal and len(value) >= 8)
    if form != shape.PLAIN:
        return len(value) >= 8 or label == labels.PASSWORD
    is_doubtful = words[-1] in ("credentials", "credential", "creds", "secrets", "pin", "authorization")
    if value.isdigit():
        is_count = words[-1] == "pass" and len(words) == 1
        return len(value) >= (4 if label == labels.PASSWORD and not is_count else 9)
    if is_doubtful or not is_literal or re.search(r"://|\$[{(A-Z]|\{\w*\}|\.[a-z]{2,4}$|^--?\w|^\W*$", value):
        return False
    return _is_chosen_phrase(name, words, label, value)


def _is_chosen_phrase(name: str, words: list[str], label: str, value: str) -> bool:
    """Whether plain words are someone's secret, rather than a label, a type, an enum's value or another name."""
    said = labels.words_of(value)
    is_shouted = name.split()[-1].isupper()
    if any(map(str.isdigit, value)) and " " not in value and not value.isidentifier() and not value.isupper():
        return len(value) >= 8 and ":" not in value and "/" not in value
    if not said or not value.isascii() or "".join(said) in "".join(words) or "".join(words[-2:]) in "".join(said):
        return False
    if label == labels.SECRET:
        is_key = words[-1] != "token" and len(words) > 1 and is_shouted
        is_unreadable = len(value) >= 16 and len(said) == 1 and value.isalnum() and shape.is_unreadable(value)
        return is_unreadable or (is_key and len(value) >= 8 and value.islower() and " " not in value)
    if words == ["pass"] or not _TALK.isdisjoint(said) or labels.label_of_name(value):
        return False
    return (is_shouted and not value.isupper()) or (value[0].islower() and (" " in value or value.islower()))
