"""Splitting a line of shell into its commands and their words, without running any of it.

shlex does not fit: it drops the quotes that say whether a `$` or a `*` is expanded, and it knows no here-document.
"""

from __future__ import annotations

from akw.shell import escapes
from akw.shell.words import Word, WordReader

BEFORE_A_COMMAND = frozenset(("!", "{", "if", "then", "elif", "else", "while", "until", "do", "coproc"))
"""The keywords that a command follows."""

_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">", "&>>", "&>")
_NO_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr")


class Command:
    """One simple command: its words without their quotes, and what the shell would do beside passing them on."""

    def __init__(self, subshells: tuple[object, ...], *, is_quoted: bool) -> None:
        self.words: list[str] = []
        self.subshells = subshells
        """A mark for each subshell that it runs in, from the outermost."""
        self.is_quoted = is_quoted
        """Whether it stands in a substitution between double quotes."""
        self.has_pattern = False
        """Whether a word has a wildcard or braces, and so may turn into other words."""
        self.has_expansion = False
        """Whether a variable or another command supplies some of its text."""
        self.files: list[tuple[str, str]] = []
        """Each redirection to or from a file: the operator, such as `2>`, and the path."""
        self.input = ""
        """The text of its here-document or here-string."""
        self.is_piped = False
        """Whether it follows a `|`."""

    @property
    def has_file(self) -> bool:
        return bool(self.files)


def split(line: str) -> list[Command]:
    """The commands in a line, in the order that they begin. Raises `ValueError` for a line that it cannot follow."""
    reader = _Reader(line, [])
    reader.read_commands()
    return reader.found()


def split_leniently(line: str) -> list[Command]:
    """The commands that the line's author meant: with Windows line ends taken as plain ones, and up to any fault."""
    reader = _Reader(line.replace("\r\n", "\n"), [])
    try:
        reader.read_commands()
    except ValueError:
        pass
    return reader.found()


class _Reader(WordReader):
    def __init__(self, line: str, commands: list[Command]) -> None:
        super().__init__(line)
        self._commands = commands
        self._subshells: tuple[object, ...] = ()
        self._substitutions = 0
        self._here_documents: list[tuple[Command, str, Word]] = []

    def found(self) -> list[Command]:
        return [command for command in self._commands if command.words or command.files]

    def read_substitution(self) -> None:
        waiting = self._here_documents  # Those of the outer line begin after that line's end.
        self._here_documents = []
        self._substitutions += 1
        self._read_subshell()
        self._substitutions -= 1
        waiting += self._here_documents
        self._here_documents = waiting

    def read_script(self, script: str) -> None:
        reader = _Reader(script, self._commands)
        reader.depth = self.depth
        reader.is_quoted = self.is_quoted
        reader._subshells = (*self._subshells, object())
        reader.descend()
        reader.read_commands()

    def read_commands(self, *, is_enclosed: bool = False) -> None:
        """Read to the end of the line or, if the commands are enclosed, to their `)`."""
        is_piped = False
        while sign := self._next_sign():
            if sign == "\n":
                self._end_line()
            elif sign == ")":
                self.place += 1
                if is_enclosed:
                    return
            elif sign == ";" and self.take(";;&", ";;", ";&"):
                self._read_case_pattern()
            elif sign in ";&|" and not self._is_at_redirect():
                is_piped = self.take("||", "|&", sign) in ("|", "|&")
            else:
                self._read_command(is_piped=is_piped)
                is_piped = False
        if is_enclosed:
            raise ValueError("A bracket is not closed.")

    def _read_subshell(self) -> None:
        self.descend()
        outer = self._subshells
        self._subshells = (*outer, object())
        self.read_commands(is_enclosed=True)
        self._subshells = outer
        self.depth -= 1

    def _read_command(self, *, is_piped: bool) -> None:
        command = Command(self._subshells, is_quoted=self.is_quoted)
        command.is_piped = is_piped
        self._commands.append(command)
        first = 0  # The place of its first word that is no keyword.
        while sign := self._next_sign():
            if sign in "<>&" and self._is_at_redirect():
                self._read_redirect(command, "")
            elif sign in "\n;&|)":
                return
            elif sign == "(":
                self._read_bracket(command, first)
                return
            else:
                word = self.read_word()
                if word.is_bare and word.text.isdecimal() and self.peek() != "&" and self._is_at_redirect():
                    self._read_redirect(command, word.text)
                    continue
                _add(command, word)
                if not word.is_bare or len(command.words) != first + 1:
                    continue
                if word.text in BEFORE_A_COMMAND or word.text == "time":
                    first += 1
                elif word.text in ("case", "function"):
                    self._read_heading(command)
                    return
                elif word.text == "[[":
                    self._read_test(command)

    def _read_bracket(self, command: Command, first: int) -> None:
        """Read what a `(` opens: arithmetic, a function's definition or a subshell."""
        if self.is_at_arithmetic():
            command.words += ["((", *self.read_enclosed("(", ")")[2:-2].split(), "))"]
            command.has_expansion = True
            return
        self.place += 1
        if self._next_sign() == ")":
            self.place += 1
            command.words.insert(first, "function")
        else:
            self._read_subshell()

    def _read_heading(self, command: Command) -> None:
        """Read the rest of `function NAME`, or of `case WORD in` with its first pattern."""
        is_case = command.words[-1] == "case"
        for _ in range(2 if is_case else 1):
            self._next_sign_on_any_line()
            _add(command, self.read_word())
        if is_case:
            self._read_case_pattern()

    def _read_case_pattern(self) -> None:
        """Pass the `a | b)` before an arm of a `case`, or the `esac`."""
        self._next_sign_on_any_line()
        self.take("(")
        while True:
            self._next_sign()
            word = self.read_word()
            if word.is_bare and word.text == "esac":
                return
            self._next_sign()
            if self.take(")"):
                return
            if not self.take("|"):
                raise ValueError("A `case` is not closed.")

    def _read_test(self, command: Command) -> None:
        """Read up to `]]`. Before it, `&&`, `>` and brackets belong to the test."""
        while sign := self._next_sign_on_any_line():
            if sign in ";&|()<>":
                self.place += 1
                continue
            word = self.read_word()
            _add(command, word)
            if word.is_bare and word.text == "]]":
                return
        raise ValueError("A `[[` is not closed.")

    def _is_at_redirect(self) -> bool:
        return self.line.startswith(_REDIRECTS, self.place) and not self.line.startswith(("<(", ">("), self.place)

    def _read_redirect(self, command: Command, descriptor: str) -> None:
        operator = self.take(*_REDIRECTS)
        self._next_sign()
        word = self.read_word()
        if word.is_bare and not word.text:
            raise ValueError("A redirection names no file.")
        if operator in ("<<", "<<-"):
            self._here_documents.append((command, operator, word))
            return
        command.has_expansion |= word.has_expansion
        command.has_pattern |= word.has_pattern
        is_descriptor = operator.endswith("&") and (word.text.isdecimal() or word.text == "-")
        if operator == "<<<":
            command.input = word.text
        elif not is_descriptor and word.text not in _NO_FILES:
            command.files.append((descriptor + operator, word.text))

    def _end_line(self) -> None:
        self.place += 1
        for waiting in self._here_documents:
            self._read_here_document(*waiting)
        self._here_documents = []

    def _read_here_document(self, command: Command, operator: str, end_word: Word) -> None:
        start = self.place
        indent = "\t" if operator == "<<-" else ""
        while self.place < len(self.line):
            end = self._line_end()
            text = self.line[self.place : end].lstrip(indent)
            closes_substitution = self._substitutions and text.startswith(end_word.text + ")")
            if text == end_word.text or closes_substitution:
                command.input = self.line[start : self.place]
                self.place = end - len(text) + len(end_word.text) if closes_substitution else end + 1
                if end_word.is_bare:  # A joined line can be the end word.
                    command.has_expansion |= escapes.expands(command.input) or "\\\n" in command.input
                return
            self.place = end + 1
        command.input = self.line[start:]
        raise ValueError("A here-document is not closed.")

    def _next_sign(self) -> str:
        """Pass blanks and a comment, and return the character that then comes next. "" at the end."""
        while True:
            sign = self.peek()
            if sign in (" ", "\t"):
                self.place += 1
            elif sign == "#":
                self.place = self._line_end()
            elif sign != "\\" or not self.take("\\\n"):
                return sign

    def _next_sign_on_any_line(self) -> str:
        while self._next_sign() == "\n":
            self._end_line()
        return self.peek()

    def _line_end(self) -> int:
        end = self.line.find("\n", self.place)
        return end if end >= 0 else len(self.line)


def _add(command: Command, word: Word) -> None:
    command.words.append(word.text)
    command.has_expansion |= word.has_expansion
    command.has_pattern |= word.has_pattern
