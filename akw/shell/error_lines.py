"""Picking, from a command's output, the few lines that name its error.

A hook runs this after every command. It therefore looks at lines with plain string tests, since compiling a pattern
for each tool would cost more than all the rest.
"""

import re

from akw.shell import git_output, long_errors, passed_tests, programs, signature

MAX_LINES = 3
MAX_CHARS = 400

# How surely a line names an error.
_NONE, _PHRASE, _FAILED_TEST, _SHAPE = range(4)

_END_CHARS = 60_000  # So much of each end of an output is read in full.
_MAX_CANDIDATES = 150  # From each end, and from the middle.
_MAX_LINE_CHARS = 2_000
_CLOSING_CHARS = 2_000
_SHORT_OUTPUT_LINES = 12
_LEAST_ROOM = 120
_HEAD_CHARS = 300  # A place or a prefix is looked for in so much of a line.
_FIRST_LINE_CHARS = 260

_HINTS = (
    *("err", "fail", "fatal", "panic", "exception", "not ", "no such", "no rule", "no space", "can't", "denied"),
    *("illegal", "invalid", "conflict", "unknown", "unrecogni", "timed out", "refused", "rejected", "unable", " fault"),
    *("rspec ./", "::", "would be ref", "style issues", "diff in "),
)
_PLAIN_WORDS = (
    *("err", "fail", "fatal", "panic", "exception", "not found", "not ok", "cannot", "denied", "no such", "conflict"),
    *("rejected", "undefined", ".go:", "×", "✗", "✘", "✖", "would be ref", "style issues", "diff in /"),
)
_NO_ERROR = ("error: none", "error: null", "error: nil", "error: <nil>", "error: false", "error: 0", "error: undefined")
_CROSSES = "×✗✘✖✕❌●"
_MIDDLE_HINTS = ("error", "Error", "ERROR", "FAIL", "fatal")
_ERROR_WORDS = ("error", "exception", "fatal", "panic", "err!", "failure")
_FAILED_TEST_STARTS = (
    "FAIL ",
    "FAIL:",
    "FAIL\t",
    "FAILED ",
    "--- FAIL",
    "(fail)",
    "not ok ",
    "Failed ",
    "rspec ./",
    "● ",
)
_NEVER_STARTS = (
    *("(pass)", "✓", "✔", "ok ", "PASS", "--- PASS", "$ ", "> ", "+", "at ", "File ", "//", "# ", "* ", "raise "),
    *("throw ", "hint:", "note:", "help:", "info", "debug", "INFO", "DEBUG", "warn", "WARN", "Warn", "npm warn"),
    *("___", "===", "!!!"),  # Banners.
)
_PHRASES = (
    *("not found", "no such ", "cannot ", "can't ", "could not ", "couldn't ", "unable to ", "failed to ", " denied"),
    *("illegal option", "invalid option", "unknown option", "unknown flag", "unknown command", "unrecognized"),
    *("timed out", "undefined", "refused", "[rejected]", "not recognized", "no matches found", "no space left"),
    *("segmentation fault", "not defined", "does not exist", "not installed", "already in use", "not permitted"),
    *("conflict (", "no module named", "no rule to make", " failed: ", " error: ", "not supported", "not allowed"),
)
_SHELL_PHRASES = (
    *("command not found", "no such file or directory", ": not found", ": unknown command", ": permission denied"),
    *("undefined reference", "syntax error", "panicked at", "*** no rule"),
)
_ERROR_STARTS = ("E ", "E: ", "e: ", "CONFLICT (", "! [re", "ERR_", "Error from server", "Error response", "Error [")
_COMPLAINTS = frozenset(
    """
    aborted aborting already bad broken cannot denied deprecated error expired failed forbidden ignored invalid locked
    missing must needs no not only please refusing required requires unauthorized uncommitted unexpected unknown
    unpushed unsupported usage
    """.split()
)
_MISUSE = ("illegal option", "invalid option", "unrecognized", "unexpected argument", "unknown option", "unknown flag")

_COLOUR = r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b]*\x07?)"
# What a task runner, a container, a CI job or a log puts before each line.
_PREFIX = r"(?:[@\w/-]+:[a-z][\w:-]*: |[\w.-]+-\d+ +\| |#\d+ [\d.]+ |(?:.*\t)?\[?\d[\dT:.Z-]{7,}\]? )\s*"
_TASK_PREFIX = r"[@\w/-]+ [a-z][\w:-]*: +"  # As in "web test: ". Many messages start so too.
_PLACE = r"\S+\.\w+[:(]\d[\d:,]*+(?:in .*?')?\)?:? +\S"
_COUNT_FAILED = (
    r"(?:^|[ :,])[1-9]\d* (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)(?:$|[.,;]| in )|(?:with |\()code [1-9]|^FAIL"
)
_NONE_FAILED = r"\b0 fail|\d pass(?:ed|ing)|^ok\b|^OK\b|^\(pass\)|BUILD SUCCESS"


def find(command: str, output: str, *, failed: bool) -> list[str]:
    """The lines that name the error, the most telling first, or none if the command met no error.

    `failed` says whether the host called it a failure. The lines are whole, so that redaction can come before `fit`.
    """
    if not failed and not _speaks_of_failure(output):
        return []
    if programs.only_reads(command) or programs.shows_an_old_log(command):
        return _complaints(command, output, failed=failed)
    if "git " in command:
        output = git_output.without_history(output)
    # A place and some words are a linter's finding, unless a search printed them.
    shows_a_file = programs.shows_a_file(command)
    trusts_places = failed and not shows_a_file
    lines = _candidates(output, failed=failed)
    ranked = [(rank, line) for line in lines if (rank := _rank(line, failed=trusts_places))]
    if failed and shows_a_file:  # Only the last line is surely the failed program's, and not the file's.
        return _best(ranked, least=_FAILED_TEST) or _first_complaint(output.rstrip().rpartition("\n")[2])
    if failed:
        return _best(ranked, least=_PHRASE) or _first_complaint(output)
    return _behind_a_zero(command, output, [(rank, line) for rank, line in ranked if line not in command])


def fit(text: str) -> str:
    """Error lines within the limits. A line for which little room is left is dropped, and not cut to a stump."""
    kept: list[str] = []
    room = MAX_CHARS
    lines = text.split("\n")[:MAX_LINES]
    for line in lines:
        share = room if kept or len(lines) == 1 else _FIRST_LINE_CHARS
        if len(line) > share and share < _LEAST_ROOM:
            continue
        kept.append(line if len(line) <= share else line[: share - 1].rsplit(" ", 1)[0] + "…")
        room -= len(kept[-1]) + 1
    return "\n".join(kept)


def is_error_line(line: str) -> bool:
    """Whether a line, taken alone, reads as an error."""
    return _rank(line, failed=False) > _NONE


def is_failed_test(line: str) -> bool:
    """Whether a line is a test runner's verdict on one test, which need not say why it failed."""
    return _rank(line, failed=False) == _FAILED_TEST


def _speaks_of_failure(output: str) -> bool:
    """It takes a plain word of failure to doubt an exit code of 0. Most output has none, and costs no more."""
    ends = output if len(output) <= 2 * _END_CHARS else output[:_END_CHARS] + output[-_END_CHARS:]
    lowered = ends.lower()
    return any(word in lowered for word in _PLAIN_WORDS) or any(hint in output for hint in _MIDDLE_HINTS)


def _candidates(output: str, *, failed: bool) -> list[str]:
    """The lines that hold any sign of an error, tidied and in order."""
    if len(output) <= 2 * _END_CHARS:
        lines = _with_hints(output, failed=failed)
        lines[_MAX_CANDIDATES:-_MAX_CANDIDATES] = []
    else:
        first = _with_hints(output[:_END_CHARS].rpartition("\n")[0], failed=failed)[:_MAX_CANDIDATES]
        last = _with_hints(output[-_END_CHARS:].partition("\n")[2], failed=failed)[-_MAX_CANDIDATES:]
        lines = first + _from_the_middle(output) + last
    return list(map(_tidy, lines))


def _with_hints(text: str, *, failed: bool) -> list[str]:
    if "\x1b" in text:
        text = re.sub(_COLOUR, "", text)
    text = long_errors.joined(passed_tests.without_logs(text.replace("\r\n", "\n")))
    lowered = text.lower()
    hints = [hint for hint in (*_HINTS, *_CROSSES) if hint in lowered]
    if failed or ".go:" in text or ".py:" in text:
        hints.append(":")  # Some compilers and linters give only a place and a message.
    if not hints:
        return []
    pairs = zip(text.split("\n"), lowered.split("\n"), strict=True)
    return [line for line, lower in pairs if any(map(lower.__contains__, hints))]


def _from_the_middle(output: str) -> list[str]:
    lines = []
    for hint in _MIDDLE_HINTS:
        place = _END_CHARS
        for _ in range(_MAX_CANDIDATES // len(_MIDDLE_HINTS)):
            place = output.find(hint, place, -_END_CHARS)
            if place < 0:
                break
            around = output[max(place - _MAX_LINE_CHARS, 0) : place], output[place : place + _MAX_LINE_CHARS]
            if "\n" in around[0]:
                lines.append(around[0].rpartition("\n")[2] + around[1].partition("\n")[0])
            place += len(around[1].partition("\n")[0])
    return lines


def _tidy(line: str) -> str:
    """A line without colour, progress that was overwritten, or a runner's prefix."""
    line = line.rstrip().rpartition("\r")[2]
    if len(line) > _MAX_LINE_CHARS:
        line = line[:_MAX_LINE_CHARS].rpartition(" ")[0]  # Half a secret would not be known for one.
    if "\x1b" in line:
        line = re.sub(_COLOUR, "", line)
    line = line.strip()
    if prefix := re.match(_PREFIX, line[:_HEAD_CHARS]):
        line = line[prefix.end() :].removeprefix("##")
    elif ": " in line and (prefix := re.match(_TASK_PREFIX, line)):
        rest = line[prefix.end() :]
        if "/" in prefix[0] or rest.startswith(("(", "error", "$ ")):
            line = rest
    return " ".join(line.split())


def _rank(line: str, *, failed: bool) -> int:
    if _is_no_message(line):
        return _NONE
    lower = line.lower()
    is_numbered_test = line.lstrip("0123456789").startswith(") ") and "::" in line
    if line.startswith(_FAILED_TEST_STARTS) or line.endswith((" FAILED", " ... FAIL")) or is_numbered_test:
        return _PHRASE if lower.startswith(("failed to", "failed asserting")) else _FAILED_TEST
    if _starts_as_an_error(line) or line[0] in _CROSSES or line.startswith(_ERROR_STARTS):
        return _SHAPE
    if "is not recognized as" in line or signature.unformatted(line):
        return _SHAPE
    if re.match(_PLACE, line[:_HEAD_CHARS]):
        is_mild = any(word in lower for word in (" warning", " note:", " info"))
        is_compiled = failed or (".go:" in line and _has_a_column(line)) or " error " in lower
        return _SHAPE if is_compiled and not is_mild else _NONE
    if ": " in line and any(phrase in lower for phrase in (*_SHELL_PHRASES, *_MISUSE)):
        return _SHAPE
    return _PHRASE if "warning" not in lower and any(phrase in lower for phrase in _PHRASES) else _NONE


def _has_a_column(line: str) -> bool:
    """Whether a line's place has a column, as a compiler's has. A search and a log give only the line."""
    return line.partition(" ")[0].count(":") > 2


def _is_no_message(line: str) -> bool:
    """Whether a line is source code, a frame of a trace, a passed test or a mere remark."""
    is_numbered_source = line.lstrip("0123456789 ")[:1] in ("|", "│") or line.endswith(("{", "(", ");", ","))
    if is_numbered_source and "is not recognized as" not in line:
        return True
    place, is_within, function = line.partition(": in ")
    if is_within and place[-1:].isdigit() and " " not in function:
        return True
    has_passed = " PASSED" in line or line.endswith("... ok") or "(0 errors" in line
    return not line or has_passed or line.startswith(_NEVER_STARTS) or line.lower() in _NO_ERROR


def _starts_as_an_error(line: str) -> bool:
    """Whether a word such as "error" or "TypeError" heads the message, after at most a place or a tool's name."""
    words = line.split(maxsplit=5)[:5]
    for place, word in enumerate(words[:4]):
        name = word.lstrip("[(").partition("[")[0].rstrip(":])")
        if not name.lower().endswith(_ERROR_WORDS) or not name.replace(".", "").replace("_", "").rstrip("!").isalnum():
            continue
        following = words[place + 1] if place + 1 < len(words) else ""
        has_code = following.endswith(":") and any(map(str.isdigit, following))
        is_heading = name.isupper() or words[0] in ("npm", "error") or word.startswith("[")
        is_heading = is_heading or (word == "error" and words[0].replace(":", "").isdecimal())  # eslint
        if following and (word.endswith(":") or has_code or (is_heading and place < 2)):
            return True
    return False


def _behind_a_zero(command: str, output: str, ranked: list[tuple[int, str]]) -> list[str]:
    """The errors of a command that exited 0. Tests that pass may print errors too, so its closing count decides."""
    closing = [_tidy(line) for line in output[-_CLOSING_CHARS:].split("\n")]
    has_failed_test = any(rank == _FAILED_TEST for rank, _ in ranked)
    if has_failed_test and "| grep" in command:  # The filter took away what tells a logged error from a true one.
        ranked = [(rank, line) for rank, line in ranked if not line.startswith("error: ")]
    chosen = _best(ranked, least=_FAILED_TEST)
    is_hidden = programs.hides_exit_code(command)
    if programs.shows_a_file(command):  # What the file says of errors cannot be told from the rest.
        chosen = [line for line in chosen if not _reads_as_a_log(line)]
    if not chosen and not is_hidden:
        return []
    counts = [line for line in closing if not _is_no_message(line) and re.search(_COUNT_FAILED, line)]
    if counts:
        return chosen or counts[:1]
    # A pass says nothing of an error that a compiler printed after it.
    last = max((place for place, line in enumerate(closing) if line in chosen), default=0)
    since = closing[last:] if re.match(_PLACE, closing[last][:_HEAD_CHARS]) else closing
    has_passed = not has_failed_test and any(re.search(_NONE_FAILED, line) for line in since)
    return chosen if is_hidden and not has_passed else []


def _reads_as_a_log(line: str) -> bool:
    return line.startswith(("ERROR", "[ERROR", "FATAL", "Error: "))


def _complaints(command: str, output: str, *, failed: bool) -> list[str]:
    """What a program that only reads says of its own command line. Any other error is one that it read."""
    if output.count("\n") > _SHORT_OUTPUT_LINES:
        return []
    words = {word.strip("\"'") for word in command.split()}
    found = []
    for line in map(_tidy, output.split("\n")):
        lower = line.lower()
        named = {word.strip("\"'`‘’:") for word in line.split()}
        is_about_the_line = any(word in words or f"-{word}" in words for word in named if word.lower() != "error")
        is_misuse = any(phrase in lower for phrase in (*_MISUSE, "command not found")) and is_about_the_line
        searches_for_it = any(phrase.split()[0] in command.lower() for phrase in (*_MISUSE, "not found", "error"))
        is_own = failed and line.partition(":")[0] in (*words, "bash", "zsh", "sh", "(eval)", "fatal")
        is_own = is_own and ": " in line
        is_own = is_own or (failed and (signature.is_missing_program(line) or line.startswith("Error from server")))
        if is_own or (is_misuse and not searches_for_it):
            found.append(line)
    return list(dict.fromkeys(found))[:MAX_LINES]


def _best(ranked: list[tuple[int, str]], *, least: int) -> list[str]:
    """Up to three lines that differ. The first message and the first failed test come before any second one."""
    by_rank: dict[int, list[str]] = {_SHAPE: [], _FAILED_TEST: [], _PHRASE: []}
    generic = []
    seen = set()
    for rank, line in ranked:
        if rank < least or len(by_rank[rank]) >= MAX_LINES:
            continue
        key = signature.of(line)
        if not key:
            generic += [line] if rank > _PHRASE else []
        elif key not in seen:
            seen.add(key)
            by_rank[rank].append(line)
    shapes, tests = by_rank[_SHAPE], by_rank[_FAILED_TEST]
    telling = [*shapes[:1], *tests[:1], *shapes[1:], *tests[1:]] or by_rank[_PHRASE]
    return telling[:MAX_LINES] or generic[:1]


def _first_complaint(output: str) -> list[str]:
    """For a failure in no known shape: its first complaint, if it printed little else. Any other line may be data."""
    if len(output) > _CLOSING_CHARS:
        return []
    lines = [_tidy(line) for line in output.split("\n") if line.strip()]
    if len(lines) > _SHORT_OUTPUT_LINES:
        return []
    sentences = [line for line in lines if line.count(" ") > 2 and line[0].isalpha() and not _is_no_message(line)]
    complaints = [line for line in sentences if not _COMPLAINTS.isdisjoint(signature.words_of(line))]
    return [line for line in complaints if not re.match(_PLACE, line[:_HEAD_CHARS])][:1]
