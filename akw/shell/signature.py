"""Knowing an error again: what is left of its line without paths, line numbers, ids and times."""

_MAX_WORDS = 14
_SHORTEST_ID = 7
_UNITS = ("ms", "s", "m", "h", "µs", "ns", "kb", "mb", "gb", "kib", "mib", "gib")
_HEADS = ("error", "exception", "fatal", "panic", "fail", "failed", "err!")
_PUNCTUATION = "\"'`‘’“”.,;:!?()[]{}<>=*×✗✘✖✕❌●"
_GENERIC = frozenset(
    """
    a above abort aborted aborting all an and applying are assert assertion assertionerror assertionfailederror at bash
    be been build by call can cannot caught check checks code command commands compilation compile complete completed
    could details did directory due during e elifecycle emitted encountered equal err error errors eval exception exit
    exited expect expected fail failed failing failure failures false fatal file files finished fixes for found from go
    had has have in is it job last lifecycle line lint log make more most no non-zero none not npm null occurred of on
    or out output panic passed pnpm previous problem problems process received recent result return returned run running
    script see sh signal some something status step such suite suites task test tests that the this to traceback true
    typecheck undefined unexpected unhandled unknown value warning warnings was went were while with wrong yarn zsh
    """.split()
)
_MISSING = ("not found", "cannot find", "could not find", "does not exist", "could not resolve", "can't resolve")
_OF_THE_MACHINE = (
    *("command not found", "not recognized as", "illegal option", "invalid option", "docker daemon", "no space left"),
    *("too many open files", "executable file not found", "externally-managed", "permission denied (publickey"),
    *("certificate verify failed", "unable to get local issuer", "xcrun: error", "cannot allocate memory"),
)


def of(line: str) -> str:
    """An error line's signature, or "" for a line that any failure could print, such as "exit status 1"."""
    if is_missing_program(line):
        return f"missing program {missing_program(line)}"
    if "exited with code" in line or "command finished with error" in line or "make: *** [" in line:
        return ""
    message = _message(line)
    words = words_of(message)[:_MAX_WORDS]
    if "no such file" in message.lower():
        name = _missing_thing(message)
        return f"missing file {name}" if name else ""
    if any(phrase in message.lower() for phrase in _MISSING) and (name := _missing_thing(message)):
        return " ".join([*words, name])
    particular = [word for word in words if word not in _GENERIC and word != "#" and not word.startswith("expect(")]
    is_telling = len(particular) >= 2 or any(len(word) > 4 or not word.isascii() for word in particular)
    return " ".join(words) if is_telling else ""


def words_of(text: str) -> list[str]:
    """A text's words in lower case, with `#` for each run of those that change from one time to the next."""
    words: list[str] = []
    for written in text.replace("…", " ").split():
        word = written.strip(_PUNCTUATION).lower()
        if _is_path(written) or _is_changeable(word):
            word = "#"
        if any(map(str.isalnum, word)) or (word == "#" and words[-1:] != ["#"]):
            words.append(word)
    return " ".join(words).strip("# ").split()


def is_of_the_machine(line: str) -> bool:
    """Whether the fault is the machine's, as a missing program is, and so may be met in any project."""
    return is_missing_program(line) or any(phrase in line.lower() for phrase in _OF_THE_MACHINE)


def is_missing_program(line: str) -> bool:
    return bool(missing_program(line))


def missing_program(line: str) -> str:
    """The program that a shell did not find, however that shell says so, or ""."""
    before, found, after = line.partition("command not found")
    if not found and line.endswith(": not found") and "sh: " in line:
        before, found, after = line.rpartition("not found")
    words = after.strip(": ").split()[:1] or before.strip(": ").split()[-1:]
    return words[0].lower() if found and words else ""


def _missing_thing(message: str) -> str:
    """The name of what a message says is missing. Where that is a path, its folders may change and its name may not."""
    written = message.split()
    for before, word in zip(["", *written], written, strict=False):
        is_named = _is_path(word) or word[0] in "'\"`‘" or (before.endswith(":") and word.endswith(":"))
        is_a_place = before in ("from", "at", "in") or word.rstrip(":)")[-1:].isdigit()
        if is_named and not is_a_place:
            return word.strip(_PUNCTUATION).replace("\\", "/").rstrip("/").rpartition("/")[2].lower()
    return ""


def _message(line: str) -> str:
    """A line from its word "error" on. What stands before that is a place or a runner's name."""
    words = line.split()
    for place, word in enumerate(words[:4]):
        if word.lower().partition("[")[0].rstrip(":").endswith(_HEADS) and not _is_path(word):
            return " ".join(words[place:])
    return line


def _is_path(written: str) -> bool:
    """Whether a word is a file's path or an address. A package's name, such as `@acme/core`, is not."""
    word = written.strip(_PUNCTUATION.replace(".", "")).rstrip(".")
    if "::" in word:
        return False  # A test's name.
    stem, _, ending = word.rpartition("/")[2].rpartition(".")
    ending, has_place, _ = ending.replace("(", ":").partition(":")
    has_extension = bool(stem) and ending.isalnum() and len(ending) <= 6
    if "/" not in word and "\\" not in word:
        return has_extension and bool(has_place)
    is_rooted = word.startswith(("/", "./", "../", "~/")) or "://" in word or "\\" in word
    return is_rooted or has_extension or word.count("/") > 1


def _is_changeable(word: str) -> bool:
    """Whether a word is a number, a time, a size or an id. A name with a few digits, as TS2307 or x86, is not."""
    digits = sum(map(str.isdigit, word))
    if not digits:
        return False
    if not any(map(str.isalpha, word.removeprefix("v"))) or word.lstrip("0123456789.") in _UNITS:
        return True
    if len(word) < _SHORTEST_ID:
        return False
    is_hexadecimal = not word.removeprefix("0x").strip("0123456789abcdef-")
    is_code = word.rstrip("0123456789").replace("_", "").isalpha() and digits <= 5
    return is_hexadecimal or (digits > 1 and not is_code)
