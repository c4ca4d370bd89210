"""Knowing an error again: what is left of its line without paths, line numbers, ids and times."""

_MAX_WORDS = 18
_SHORTEST_ID = 7
_MODULE_HOSTS = ("github.com/", "gitlab.com/", "golang.org/", "gopkg.in/")
_UNITS = ("ms", "s", "m", "h", "µs", "ns", "kb", "mb", "gb", "kib", "mib", "gib")
_HEADS = ("error", "exception", "fatal", "panic", "fail", "failed", "err!")
_PUNCTUATION = "\"'`‘’“”.,;:!?()[]{}<>=*×✗✘✖✕❌●"
_AROUND_A_CODE = str.maketrans(dict.fromkeys("\"'`,;:()[]{}=", " "))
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
    actual bus but collect2 console core dumped equality errno examples fatalerror fault got husky illegal instruction
    generated killed ld left pre-commit right segmentation syscall terminated want object.is
    """.split()
)
# What runners add to any failure.
_BOILERPLATE = (
    *(
        "exited with code",
        "command finished with error",
        ": *** [",
        "could not compile `",
        "to rerun pass",
        "[help 1]:",
    ),
    *("test result: ", "tests run: ", "failed! - ", "failed (failures=", "failed (errors=", "there were failing tests"),
    *("did not complete successfully", "failed to push some refs", "re-run maven", "for more information about"),
    *("a complete log of", "to see a list of", "this is related to npm", "note that you can also", "error syscall "),
    *(
        "error code e",
        "err! code e",
        "error path ",
        "err! path ",
        "err! syscall ",
        "not found - get ",
        "failure/error:",
    ),
    *("assert.equal() failure", "compilation failure", "404 tarball", "failed asserting that"),
)
# What formatters say when they only check. Whichever files they name, it is one error.
_UNFORMATTED = ("would be reformatted", "Code style issues found")
_BEFORE_A_CODE = ("http", "status", "code", "statuscode", "status_code", "error", "sqlstate", "response")
_AFTER_A_STATUS = frozenset("bad client forbidden gateway internal not server service too unauthorized".split())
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
    if complaint := unformatted(line):
        return complaint
    if line.startswith("ERROR ") and line.endswith(".py") and line.count(" ") == 1:
        return ""  # pytest could not load this file, for any reason.
    is_failed_package = line.startswith("FAIL ") and line.count(" ") == 2 and _is_changeable(line.split()[2])
    if is_failed_package or any(map(line.lower().__contains__, _BOILERPLATE)):
        return ""
    message = _message(line)
    words = words_of(message)
    words[_MAX_WORDS:] = filter(str.isdecimal, words[_MAX_WORDS:])  # A code counts wherever it stands.
    if "no such file" in message.lower():
        name = _missing_thing(message)
        return f"missing file {name}" if name else ""
    if message.endswith(": Permission denied") and (name := _missing_thing(message)):
        return f"permission denied {name}"
    if any(phrase in message.lower() for phrase in _MISSING) and (name := _missing_thing(message)):
        return " ".join([*words, name])
    particular = [word for word in words if word not in _GENERIC and word != "#" and not word.startswith("expect(")]
    # An exception's class alone tells little.
    named = [word for word in particular if not word.endswith(("error", "exception"))]
    is_telling = len(particular) >= 2 or any(len(word) > 4 or not word.isascii() for word in named)
    return " ".join(words) if is_telling else ""


def words_of(text: str) -> list[str]:
    """A text's words in lower case, with `#` for each run of those that change from one time to the next."""
    words: list[str] = []
    pieces = text.replace("…", " ").split()
    for place, written in enumerate(pieces):
        if written.isalpha() and written.lower() not in _UNITS:
            words.append(written.lower())
            continue
        word = written.strip(_PUNCTUATION).lower()
        if word[-1:].isdigit() and (code := _as_code(pieces, place)):
            words += code
            continue
        if word in _UNITS and words[-1:] == ["#"]:
            continue
        name, _, number = word.rpartition(":")
        if name and number.replace(".", "").isdecimal():
            word = name  # Without its line, port or version.
        if _is_path(written) or _is_changeable(word):
            word = "#"
        if any(map(str.isalnum, word)) or (word == "#" and words[-1:] != ["#"]):
            words.append(word)
    return " ".join(words).strip("# ").split()


def unformatted(line: str) -> str:
    """The signature of a formatter's complaint, or "" for any other line."""
    if line.startswith("Diff in ") and line.endswith(":") and line[-2].isdigit():
        return "rustfmt diff"
    for phrase in _UNFORMATTED:
        if phrase in line:
            return phrase.lower()
    return ""


def is_of_the_machine(line: str) -> bool:
    """Whether the fault is the machine's, as a missing program is, and so may be met in any project."""
    return is_missing_program(line) or any(phrase in line.lower() for phrase in _OF_THE_MACHINE)


def is_missing_program(line: str) -> bool:
    return bool(missing_program(line))


def missing_program(line: str) -> str:
    """The program that a shell did not find, however that shell says so, or ""."""
    if " is not recognized as" in line:
        return line.partition(" is not recognized as")[0].rpartition(" ")[2].strip("'\"").lower()
    before, found, after = line.replace("fish: Unknown command", "command not found").partition("command not found")
    if not found and line.endswith(": not found") and "sh: " in line:
        before, found, after = line.rpartition("not found")
    words = after.strip(": ").split()[:1] or before.strip(": ").split()[-1:]
    return words[0].lower() if found and words else ""


def _as_code(pieces: list[str], place: int) -> list[str]:
    """The words of a piece that is a status, an errno or an error's code, as in `HTTP 503` or `status=503`, or none."""
    *names, number = pieces[place].lower().translate(_AROUND_A_CODE).rstrip(". ").split()
    if not number.removeprefix("0x").removeprefix("-").isdecimal():
        return []
    earlier = [piece.strip(_PUNCTUATION).lower() for piece in pieces[max(place - 3, 0) : place]] + names
    before = earlier[-1] if earlier else ""
    after = "".join(pieces[place + 1 : place + 2]).strip(_PUNCTUATION).lower()
    is_status = len(number) == 3 and number[0] in "45"
    if before in ("errno", "winerror") or earlier[-2:] in (["os", "error"], ["error", "code"]):
        return [*names, number]
    if len(number) < 3 or after in _UNITS or any(word.startswith("exit") for word in earlier):
        return []
    is_a_count = before == "error" and not names and pieces[place - 1].endswith(":")
    is_named = before in _BEFORE_A_CODE and not is_a_count
    is_beside_its_words = before.endswith(("error", "returned")) or before.startswith("http/")
    is_beside_its_words = is_beside_its_words or (not names and before != "line" and after in _AFTER_A_STATUS)
    return [*names, number] if is_named or (is_status and is_beside_its_words) else []


def _missing_thing(message: str) -> str:
    """The name of what a message says is missing. Where that is a path, its folders may change and its name may not."""
    written = message.split()
    for before, word in zip(["", *written], written, strict=False):
        is_named = _is_path(word) or word[0] in "'\"`‘" or (before.endswith(":") and word.endswith(":"))
        is_a_place = before in ("from", "at", "in") or word.rstrip(":)]")[-1:].isdigit()
        is_a_place = is_a_place or word.endswith(("/bash:", "/sh:", "proj]", "Error:", "ENOENT:"))
        if is_named and not is_a_place:
            name = word.strip(_PUNCTUATION).replace("\\", "/").rstrip("/").rpartition("/")[2].lower()
            return _without_ids(name)
    return ""


def _without_ids(name: str) -> str:
    """A name up to its first part that is an id, as a pod's or a temporary file's is."""
    parts = name.split("-")
    first_id = (
        place for place, part in enumerate(parts) if place and len(part) >= _SHORTEST_ID and _is_changeable(part)
    )
    return "-".join(parts[: next(first_id, len(parts))])


def _message(line: str) -> str:
    """A line from its word "error" on. What stands before that is a place or a runner's name."""
    words = line.split()
    for place, word in enumerate(words[:-1][:4]):
        if word.lower().partition("[")[0].rstrip(":").endswith(_HEADS) and not _is_path(word):
            return " ".join(["error" if word == "ERR!" else word, *words[place + 1 :]])
    if line.startswith("! [") and line.endswith(")"):
        return f"{line.partition(']')[0]} {line.rpartition('(')[2]}"  # git names the branch between these.
    if ".rb:" in line and ":in " in line:
        return line.partition("': ")[2] or line  # Ruby names the method.
    if words[1:2] == ["line"] or line.startswith(("make: ", "make[")):
        return " ".join(words[3:] if words[1:2] == ["line"] else words[1:])
    return line


def _is_path(written: str) -> bool:
    """Whether a word is a file's path or an address. A package's name, such as `@acme/core`, is not."""
    word = written.strip(_PUNCTUATION.replace(".", "")).rstrip(".")
    if "::" in word:
        return False  # A test's name.
    if word.startswith(_MODULE_HOSTS) and ":" not in word:
        return False
    if ":(." in word:
        return True  # A place in an object file.
    stem, _, ending = word.rpartition("/")[2].rpartition(".")
    ending, has_place, _ = ending.replace("(", ":").partition(":")
    has_extension = bool(stem) and ending.isalnum() and len(ending) <= 6
    if "/" not in word and "\\" not in word:
        is_a_line = not word.replace("(", ":").partition(":")[2].strip("0123456789:,[])")
        return has_extension and bool(has_place) and ending.islower() and is_a_line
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
