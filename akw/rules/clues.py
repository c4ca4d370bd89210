"""A rule's clues: plain texts, one of which is in every call that it matches. They let a hook pass most rules over."""

from akw.rules.triggers import Triggers


def of(triggers: Triggers) -> list[tuple[str, str]]:
    """Each clue, after the part of a call in which to look for it. An empty clue is in every call with that part."""
    if triggers.commands:
        return [("command", of_command(pattern)) for pattern in triggers.commands]
    if triggers.texts:
        return [("text", text) for text in triggers.texts]
    return [("path", of_path(pattern)) for pattern in triggers.paths]


def of_command(pattern: str) -> str:
    """The longest text that a line must hold, once its quotes are taken out."""
    stems = (word.partition(".")[0] or word for word in pattern.split())  # A program's ending may be left out.
    pieces = [piece for stem in stems for piece in stem.replace("*", "/").split("/")]
    return max((piece for piece in pieces if piece.replace("-", "").isalnum()), key=len, default="")


def of_path(pattern: str) -> str:
    """The longest text that a path must hold, in lower case."""
    certain = pattern.strip().partition("{")[0].partition("[")[0]
    for sign in "\\.*?":
        certain = certain.replace(sign, "/")
    return max(filter(str.isascii, certain.lower().split("/")), key=len, default="")
