"""Whether an odd word is a secret. The less its shape says, the more the words near it must."""

import bisect
import re
from collections.abc import Iterator

from akw.redaction import shape
from akw.redaction.labels import ABOUT, HINT, NOTHING, PASSWORD, PUBLIC, SECRET
from akw.redaction.surroundings import Surroundings

# For each shape, how many other words may stand between the value and a word with each label.
_REACH = {
    shape.RANDOM: {PASSWORD: 12, SECRET: 12, HINT: 6},
    shape.ORNATE: {PASSWORD: 12, SECRET: 8, HINT: 6},
    shape.HEX: {PASSWORD: 6, SECRET: 8, HINT: 3},
    shape.UUID: {PASSWORD: 0, SECRET: 0},
    shape.WEAK: {PASSWORD: 0},
}
_LINKED_REACH = 6  # As in "the password for the staging database is …".
_MIN_HEX_KEY = 16
_COMMIT_LENGTH = 40
_USUAL_KEY_LENGTH = 32
_MANIFEST_CHARS = 2000  # How far below its `kind` the data of a Kubernetes secret is looked for.


def secrets_among(odd: list[tuple[int, int, str]], text: str, blanked: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each secret among the odd words. `blanked` is the text without those words."""
    cells = []
    if "\n" in text or "<td" in text or "values" in text.lower():
        from akw.redaction import tables

        cells = tables.labelled_cells(blanked)
    for start, end, form in odd:
        value = text[start:end]
        column = _column_of(cells, start)
        if column == PUBLIC:
            continue
        if column:
            is_secret = column == PASSWORD or len(value) >= 12
        else:
            is_secret = _is_secret(value, form, Surroundings(blanked, start, end))
        if not is_secret and form == shape.RANDOM and value.endswith("="):
            is_secret = "kind: Secret\n" in text[max(start - _MANIFEST_CHARS, 0) : start]
        if is_secret:
            yield start, _whole_end(text, end, form), "secret"


def _column_of(cells: list[tuple[int, int, str]], start: int) -> str:
    at = bisect.bisect(cells, (start + 1,)) - 1
    return cells[at][2] if at >= 0 and start < cells[at][1] else NOTHING


def _whole_end(text: str, end: int, form: str) -> int:
    """Where a password ends that goes on past a mark at which words are cut, as `Tr0ub(4dor` does."""
    if form in (shape.WEAK, shape.ORNATE):
        rest = re.compile(r"(?:[(){}\[\]=][A-Za-z0-9!#$%^&*]{1,40}){0,8}").match(text, end)
        return rest.end() if rest else end
    return end


def _is_secret(value: str, form: str, near: Surroundings) -> bool:
    if form == shape.HEX and len(value) < _MIN_HEX_KEY:
        return near.before[:1] == [PASSWORD] or (near.before[:1] == [SECRET] and len(value) > 12)
    if _is_part_of_something(value, form, near):
        return False
    nearest = near.before[0] if near.before else NOTHING
    if nearest == ABOUT and form in (shape.WEAK, shape.HEX, shape.UUID) and near.is_named:
        return False
    is_tied = near.is_linked and not near.is_named
    if nearest == PUBLIC:
        return is_tied and _is_asked_for(near) and form in (shape.RANDOM, shape.ORNATE)
    if near.comment == PASSWORD or (near.comment == SECRET and form != shape.WEAK):
        return True
    if form == shape.WEAK:
        return _is_weak_password(near)
    if near.heading in (PASSWORD, SECRET) and form != shape.UUID:
        return True
    if form == shape.HEX and re.search(r"(?i)(?:md5|sha-?\d*|hash|sum|digest) (?:of|for) ", near.line[-60:]):
        return False
    if is_tied and not {PASSWORD, SECRET}.isdisjoint(near.before[: _LINKED_REACH + 1]):
        return form != shape.UUID or PUBLIC not in near.before[:3]
    is_told = SECRET in near.before or PASSWORD in near.before
    if is_tied and is_told and form != shape.UUID and PUBLIC not in near.before and "." not in near.line[-80:]:
        return True  # One long sentence: "the token that I made this morning for the export job was …".
    if form == shape.RANDOM and not is_told and re.fullmatch(r"[a-z]{2,8}_[A-Za-z0-9]{12,28}", value):
        return near.before[:1] == [HINT] and near.is_linked  # An API's id for an object, with its type in front.
    said = _verdict(near.before, form)
    if said and form == shape.HEX and SECRET not in near.before[:1] and _reads_as_a_commit(value, near):
        return False
    if said is None and (near.is_explained or form != shape.UUID):
        said = _verdict(_telling_after(form, near), form)
    if said is None and form == shape.HEX and not near.is_named:
        said = "--password-stdin" in near.rest or "--with-token" in near.rest
    if said is None and form == shape.UUID:
        return bool(re.search(r"_KEY\W{1,4}$", near.line[-10:]))
    return _speaks_for_itself(value, form, near) if said is None else said


def _reads_as_a_commit(value: str, near: Surroundings) -> bool:
    """Whether hex digits are mentioned in passing, in a sentence that only happens to be about a secret."""
    is_in_passing = near.line.endswith((" ", "(")) and not near.is_linked and near.before[:1] == [NOTHING]
    return len(value) == _COMMIT_LENGTH and is_in_passing and not near.line.endswith(", ")


def _telling_after(form: str, near: Surroundings) -> list[str]:
    """The labels after a value that count. A commit's subject follows its id, and says nothing about that id."""
    points_at_it = near.is_explained or near.rest.startswith((" <-", " for ", " > ", " in the "))
    if form == shape.HEX and not points_at_it:
        return [label for label in near.after[:1] if label == PUBLIC]
    return near.after[:4]


def _verdict(said: list[str], form: str) -> bool | None:
    """What the nearest word that has a say makes of the value, or None if no word has."""
    reach = _REACH[form]
    for distance, label in enumerate(said):
        if label == PUBLIC and form != shape.ORNATE:
            return False
        if distance <= reach.get(label, -1):
            return True
    return None


def _is_asked_for(near: Surroundings) -> bool:
    """Whether the nearest word only says what a secret is for, as in "the token for the build is …"."""
    has_secret_word = not {PASSWORD, SECRET}.isdisjoint(near.before[1:_LINKED_REACH])
    return has_secret_word and bool(re.search(r"(?i)(?:password|token|key|secret) for ", near.line[-80:]))


def _is_weak_password(near: Surroundings) -> bool:
    """Whether a word such as `hunter2` is called a password, or comes after a user's name where one signs in."""
    if near.rest.startswith(("(", "=", ":", "[")):
        return False
    if near.before[:2] == [ABOUT, PASSWORD] and near.line.endswith(("('", '("')):
        return True  # As in `field("password").type("…")`.
    if near.before[:1] == [PASSWORD] or (near.is_explained and near.after[:1] == [PASSWORD]):
        return True
    if near.is_linked and not near.is_named:
        is_about_another = near.before[:1] in ([ABOUT], [PUBLIC]) and not _is_asked_for(near)
        return PASSWORD in near.before[:_LINKED_REACH] and not is_about_another
    follows_a_user = re.search(r"""[\w\0](?: / |["'], ?["']|:)$""", near.line[-6:])
    signs_in = re.search(r"(?i)log ?in|cred|auth", near.line[-60:])
    return bool(follows_a_user and signs_in and not near.rest.startswith("/"))


def _is_part_of_something(value: str, form: str, near: Surroundings) -> bool:
    """Whether the value belongs to a URL, a link, a public key, inline data or a sentence about a commit."""
    if value.startswith(("AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "pk_", "sha256-", "sha384-", "sha512-", "age1", "$2")):
        return True
    if near.line.endswith(("base64,", "\\", "/", "@", "[[")):
        return True
    if "://" in near.line.rpartition(" ")[2] and ("#" in value or value.count("%") > 3):
        return True
    if form != shape.HEX:
        return False
    return _is_a_place_in_history(value, near)


def _is_a_place_in_history(value: str, near: Surroundings) -> bool:
    """Whether hex digits say where or since when something is so, as a commit's id does, whole or cut short."""
    lead = near.line.rstrip(" `(")
    if len(value) == _COMMIT_LENGTH:
        return lead.endswith((" in", " at", " since", " by", " of"))
    if len(value) > _COMMIT_LENGTH or not lead.endswith((" in", " at", " since", " by")):
        return False
    if re.search(r"(?i)\b(?:log|sign|put|paste|type|fill|pass|plug|drop|swap|replace)\w* (?:in|by)$", lead[-20:]):
        return False  # The verb hands the value over.
    return len(value) != _USUAL_KEY_LENGTH or {PASSWORD, SECRET}.isdisjoint(near.before)


def _speaks_for_itself(value: str, form: str, near: Surroundings) -> bool:
    """Whether a value with no telling word near it could hardly be anything but a secret."""
    has_all_classes = all(any(map(test, value)) for test in (str.isupper, str.islower, str.isdigit))
    is_in_a_url = "://" in near.line.rpartition(" ")[2]
    if not has_all_classes or is_in_a_url:
        return False
    if form == shape.ORNATE:
        return bool(re.fullmatch(r"[A-Za-z0-9]{4,}[!#$%^&*@]+[A-Za-z0-9!#$%^&*]{2,}", value)) and 10 <= len(value) <= 40
    is_key_sized = (value.isalnum() and 20 <= len(value) <= 64) or (len(value) == 40 and "_" not in value)
    return form == shape.RANDOM and is_key_sized
