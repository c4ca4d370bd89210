"""Splitting a line of shell into its commands and their words, without running any of it.

shlex does not fit: it drops the quotes that say whether a `$` or a `*` is expanded, and it knows no here-document.
"""

import re

_TOKEN = re.compile(
    r"""(?P<blank>[ \t]+|\\\n|\#[^\n]*)
      | (?P<here>\d*<<(?!<)-?)[ \t]*(?P<end>'[^'\n]*'|"[^"\n]*"|\\?[\w.-]+)(?=[\s;&|()<>]|\Z)
      | (?P<redirect>\d*(?:<<<|<>|<&|>&|>>|>\||<(?!<)|>)|&>>?)
      | (?P<separator>[\n;&|()])
      | (?P<word>(?:[^ \t\n;&|()<>'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)""",
    re.VERBOSE | re.DOTALL,
)
_WORD_PART = re.compile(r"""\\(?P<escaped>.)|'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\.)*)"|[^\\'"]+""", re.DOTALL)
# How agents pass a long text: "$(cat <<'EOF' ... EOF)". With its end word in quotes, nothing in it is expanded.
_LONG_TEXT = re.compile(r""""\$\(cat <<'(\w+)'\n((?:(?!\1\b)[^\n]*\n)*)\1\n[ \t]*\)"(?=[\s;&|)]|\Z)""")
_EXPANSION = re.compile(r"""`|\$[^\s.,:;/)\\]""")
_NO_FILE = re.compile(r"/dev/(?:null|stdout|stderr)")


class Command:
    """One simple command: its words without their quotes, and what the shell would do beside passing them on."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.has_pattern = False
        """Whether a word has a wildcard or braces, and so may turn into other words."""
        self.has_expansion = False
        """Whether a variable or another command supplies some of its text."""
        self.has_file = False
        """Whether its input or output is redirected to a file."""


def split(line: str) -> list[Command]:
    """The commands in a line, in order. Raises `ValueError` for a line that it cannot follow."""
    commands = [Command()]
    here_documents: list[tuple[Command, str, str]] = []
    redirect = ""
    place = 0
    while place < len(line):
        command = commands[-1]
        long_text = _LONG_TEXT.match(line, place)
        if long_text and not redirect:
            command.words.append(long_text[2])
            place = long_text.end()
            continue
        token = _TOKEN.match(line, place)
        if not token:
            raise ValueError("A quote or a here-document is not closed.")
        place = token.end()
        if token["here"]:
            here_documents.append((command, token["here"], token["end"]))
        elif token["redirect"]:
            redirect = token["redirect"]
        elif token["word"]:
            _add_word(command, token["word"], redirect)
            redirect = ""
        elif token["separator"]:
            command.has_expansion |= bool(redirect)  # As in `<(command)`.
            redirect = ""
            commands.append(Command())
            while token["separator"] == "\n" and here_documents:
                place = _skip_here_document(line, place, *here_documents.pop(0))
    return commands


def _add_word(command: Command, written: str, redirect: str) -> None:
    word = "".join(_unquote(command, part) for part in _WORD_PART.finditer(written))
    if not redirect:
        command.words.append(word)
        return
    is_descriptor = redirect.endswith("&") and (word.isdecimal() or word == "-")
    is_text = redirect.endswith("<<<")
    if not (is_descriptor or is_text or _NO_FILE.fullmatch(word)):
        command.has_file = True


def _unquote(command: Command, part: re.Match[str]) -> str:
    """The text of one part of a word. Whatever the shell would expand in it is noted in `command`."""
    if part["escaped"] is not None:
        return part["escaped"].strip("\n")
    if part["single"] is not None:
        return part["single"]
    if part["double"] is not None:
        command.has_expansion |= _expands(part["double"])
        return re.sub(r'\\\n|\\([$`"\\])', r"\1", part["double"])
    command.has_expansion |= "$" in part[0] or "`" in part[0]
    command.has_pattern |= any(sign in part[0] for sign in "*?[{")
    return part[0]


def _expands(text: str) -> bool:
    """Whether the shell would expand anything in this text, between double quotes or in a here-document."""
    joined = re.sub(r"(?s)\\(.)", lambda escape: "" if escape[1] == "\n" else " ", text)
    return bool(_EXPANSION.search(joined))


def _skip_here_document(line: str, start: int, command: Command, operator: str, written_end: str) -> int:
    """The place after the here-document that begins at `start`."""
    end_word = written_end.strip("'\"\\")
    indent = r"\t*" if operator.endswith("-") else ""
    end = re.compile(rf"^{indent}{re.escape(end_word)}$", re.MULTILINE).search(line, start)
    if not end:
        raise ValueError("A here-document is not closed.")
    if end_word == written_end:
        body = line[start : end.start()]
        command.has_expansion |= _expands(body) or "\\\n" in body  # A joined line can be the end word.
    return end.end() + 1
