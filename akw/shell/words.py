"""Reading one word of shell, through its quotes and expansions. `line.py` reads the commands that words make."""

import re

from akw.shell import escapes

MAX_DEPTH = 40
"""How deep brackets and substitutions may nest."""

# A hook compiles these on most calls, so there are only two and they are small.
_PLAIN = re.compile(r"""[^ \t\n;&|()<>'"\\$`]*""")
_UP_TO_A_SIGN = re.compile(r"""[^(){}'"\\$`]*""")
# How agents pass a long text: "$(cat <<'EOF' ... EOF)". With its end word in quotes, nothing in it is expanded.
_LONG_TEXT = r""""\$\(cat <<'(\w+)'\n((?:(?!\1\b)[^\n]*\n)*+)\1\n[ \t]*\)"(?=[\s;&|)]|\Z)"""


class Word:
    """A word without its quotes. An expansion stays as it was written."""

    __slots__ = ("has_expansion", "has_pattern", "is_bare", "text")

    def __init__(self) -> None:
        self.text = ""
        self.has_expansion = False
        self.has_pattern = False
        self.is_bare = True
        """Whether it has no quote or escape, as a keyword has none."""


class WordReader:
    """A place in a line, which moves on as words are read. Raises `ValueError` where something is not closed."""

    def __init__(self, line: str) -> None:
        self.line = line
        self.place = 0
        self.depth = 0
        self.is_quoted = False

    def read_substitution(self) -> None:
        """Read commands, up to and with the `)` that closes them."""
        raise NotImplementedError

    def read_script(self, script: str) -> None:
        """Read the commands that stood between backticks."""
        raise NotImplementedError

    def peek(self, ahead: int = 0) -> str:
        return self.line[self.place + ahead : self.place + ahead + 1]

    def take(self, *choices: str) -> str:
        """Pass the first of these texts that comes next, and return it. "" if none does."""
        for choice in choices:
            if self.line.startswith(choice, self.place):
                self.place += len(choice)
                return choice
        return ""

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ValueError("The line is nested too deeply.")

    def read_word(self) -> Word:
        word = Word()
        if self.line.startswith("\"$(cat <<'", self.place):
            long_text = re.compile(_LONG_TEXT).match(self.line, self.place)
            if long_text:
                self.place = long_text.end()
                word.text = long_text[2]
                word.is_bare = False
                return word
        parts = []
        if self.line.startswith(("<(", ">(", "=("), self.place):  # The last is zsh's.
            parts.append(self._expansion(word))
        while True:
            plain = self._run(_PLAIN)
            parts.append(plain)
            word.has_pattern |= "*" in plain or "?" in plain or "[" in plain or "{" in plain
            sign = self.peek()
            if sign == "(" and plain.endswith(("=", "?", "*", "+", "@", "!")) and parts != ["!"]:
                word.has_expansion = True  # An array, or a pattern such as `@(a|b)`.
                parts.append(self.read_enclosed("(", ")", has_comments=plain.endswith("=")))
            elif sign and sign in "'\"\\$`":
                parts.append(self._special_part(word))
            else:
                word.text = "".join(parts)
                return word

    def is_at_arithmetic(self) -> bool:
        """Whether `((` comes next and is closed by `))`. Otherwise it opens two subshells."""
        if not self.line.startswith("((", self.place):
            return False
        place = self.place + 2
        unclosed = 1
        while unclosed:
            end = self._find(")", place)
            unclosed += self.line.count("(", place, end) - 1
            place = end + 1
        return self.line.startswith(")", place)

    def read_enclosed(self, opener: str, closer: str, *, has_comments: bool = False) -> str:
        """Pass brackets that hold no commands of their own, and return them as they are written."""
        self.descend()
        start = self.place
        self.place += 1
        unclosed = 1
        while unclosed:
            passed = self._run(_UP_TO_A_SIGN)
            last_line = passed.rpartition("\n")[2]
            sign = self.peek()
            if not sign:
                raise ValueError("A bracket is not closed.")
            if has_comments and any(each.startswith("#") for each in last_line.split()):
                self.place = self._find("\n", self.place)
            elif sign in "(){}":
                unclosed += (sign == opener == "(") - (sign == closer)  # The first `}` closes `${`.
                self.place += 1
            else:
                self._special_part(Word())
        self.depth -= 1
        return self.line[start : self.place]

    def _special_part(self, word: Word) -> str:
        """The text of the quotes, escape or expansion that comes next."""
        if self.take("\\\n"):
            return ""
        word.is_bare = False
        sign = self.peek()
        start = self.place + 1
        if sign == "\\":
            self.place = min(start + 1, len(self.line))
            return self.line[start : self.place]
        if sign == "'":
            self.place = self._find("'", start) + 1
            return self.line[start : self.place - 1]
        if sign == '"':
            return self._double_quoted(word)
        word.has_expansion = True
        if self.take("$'"):
            return escapes.decode(self._up_to_unescaped("'"))
        if self.line.startswith('$"', self.place):
            self.place += 1
            return self._double_quoted(word)
        return self._expansion(word)

    def _double_quoted(self, word: Word) -> str:
        was_quoted = self.is_quoted
        self.is_quoted = True
        self.place += 1
        start = self.place
        parts = []
        while True:
            parts.append(self._run(_UP_TO_A_SIGN))
            sign = self.peek()
            if sign == '"':
                break
            if not sign:
                raise ValueError("A quote is not closed.")
            if sign in "$`":
                parts.append(self._expansion(Word()))
            elif sign == "\\" and (escape := self.take("\\\n", "\\$", "\\`", '\\"', "\\\\")):
                parts.append(escape[1].strip("\n"))
            else:
                parts.append(sign)
                self.place += 1
        word.has_expansion |= escapes.expands(self.line[start : self.place])
        self.place += 1
        self.is_quoted = was_quoted
        return "".join(parts)

    def _expansion(self, word: Word) -> str:
        """Pass a substitution, or the `$` before a name, and return it as it is written."""
        word.has_expansion = True
        start = self.place
        sign = self.peek()
        self.place += 1
        if sign == "`":
            pieces = self._up_to_unescaped("`").split("\\\\")
            self.read_script("\\".join(piece.replace("\\`", "`").replace("\\$", "$") for piece in pieces))
        elif sign == "$" and self.is_at_arithmetic():
            self.read_enclosed("(", ")")
        elif self.take("("):
            self.read_substitution()
        elif self.take("{ ", "{\t", "{\n", "{|"):
            raise ValueError("A substitution in braces cannot be followed.")
        elif self.peek() == "{":
            self.read_enclosed("{", "}")
        else:
            self.take("$")
        return self.line[start : self.place]

    def _up_to_unescaped(self, closer: str) -> str:
        start = self.place
        while True:
            end = self._find(closer, self.place)
            passed = self.line[self.place : end]
            self.place = end + 1
            backslashes = len(passed) - len(passed.rstrip("\\"))
            if backslashes % 2 == 0:
                return self.line[start:end]

    def _find(self, closer: str, start: int) -> int:
        place = self.line.find(closer, start)
        if place < 0:
            raise ValueError("A quote or a bracket is not closed.")
        return place

    def _run(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.line, self.place)
        text = found[0] if found else ""
        self.place += len(text)
        return text
