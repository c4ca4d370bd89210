"""The rule that an English claim suggests. It names what is forbidden, and a doubtful claim suggests none."""

import re
from collections.abc import Callable, Iterator

from akw.hosts.tool_use import ToolUse
from akw.index import stopwords
from akw.rules import rule_page
from akw.rules.match import Subject
from akw.rules.triggers import BLOCK, NOTE, PAUSE, Triggers
from akw.shell import line, programs

# The programs and subcommands that are known without backticks.
_PROGRAMS = frozenset(
    """npm npx pnpm yarn bun bunx deno node tsc eslint prettier jest vitest pip pip3 pipx pipenv poetry conda uv python
    python3 pytest mypy ruff flake8 pylint tox git gh docker docker-compose podman kubectl helm terraform aws gcloud
    cargo rustc mvn gradle dotnet composer rails rake brew apt apt-get rm sed awk grep curl wget chmod chown kill pkill
    killall psql mysql ssh scp rsync prisma alembic make go""".split()
)
_ALSO_ENGLISH = ("make", "go", "kill", "node", "rails", "python", "git", "docker", "terraform", "aws")
_SUBCOMMANDS = frozenset(
    """install i ci add remove uninstall update upgrade publish run exec test build clean start dev deploy release push
    pull commit reset rebase merge stash checkout restore tag compose up down prune system volume rm apply destroy
    delete migrate db audit fix get mod tidy fmt format lint check sync link pr create""".split()
)
# The words that may follow a command in a sentence.
_ENDINGS = frozenset(
    """in on at to for from with without here there again anymore any ever or nor and but because since as when unless
    until before after while if directly manually yourself locally please instead use run it this that the a command
    commands anywhere now yet against inside outside so by except""".split()
)
_FILE_END = (
    r"\.(?:py|pyi|[cm]?[jt]sx?|json|ya?ml|toml|lock|lockb|md|txt|sql|env|cfg|ini|sh|go|rs|rb|java|kt|swift|c|h|cpp|cs"
    r"|css|html|xml|proto|prisma|csv|sum|mod|snap|tf)\Z"
)

_NEVER = r"\b(?P<no>never|do ?n[o']?t|must ?n[o']?t|should ?n[o']?t|stop|avoid|no longer)(?: ever)?"
_RUN = r"run(?:ning)?|execut(?:e|ing)|invok(?:e|ing)|do(?:ing)?"
_USE = r"us(?:e|ing)|import(?:ing)?(?: from)?|call(?:ing)?"
_EDIT = (
    r"(?:manually |directly |hand.)?(?:touch(?:ing)?|edit(?:ing)?|modify(?:ing)?|chang(?:e|ing)|updat(?:e|ing)"
    r"|(?:over)?writ(?:e|ing)(?: to| into)?)"
)
_PLACE = r"(?:(?:the|any|anything|any of the) )?(?:generated )?(?:(?:files?|code) )?(?:(?:in|under|inside) )?(?:the )?"
_PREFER = (
    r"(?:^|[,:] |\b(?:always|please|we|should|must|to|just|only|and|but|so|let's) )(?:use|run|prefer|import) "
    r"(?:`[^`]*`|[^,`]){1,60}?"
)
_NOT_AN_ORDER = r"(?i)\b(?:if|when|why|unless|because|since|they|it)(?: \w+)? \Z"
_EXCEPTION = (
    r"(?i)\b(?:unless|until|without|before|after|while|when|if|except|yet|now|only|for|against|during|with|as|via"
    r"|(?:in|on|from|inside|outside|to) (?!(?:this|the|our) (?:repo|project|codebase)))\b"
)
_LASTING = r"(?i)from (?:now|here) on|(?:in|for) (?:the )?future|for the (?:last|\w+th) time|in general|`[^`]*`"
_FAILS = r"`([^`]+)` (?:\w+ )?(?:fails|hangs|breaks|crashes|times out|errors|does ?n[o']t work)\b"
_FORCE_PUSHES = ("git push * --force", "git push * -f")
_MAX_COMMAND_WORDS = 4

_Found = tuple[str, str, str]
"""A trigger's kind, its value, and the text after it."""
_Reader = Callable[[str], _Found | None]


def for_claim(claim: str) -> Triggers | None:
    """A rule against what a claim forbids, or a reminder where it says what goes with a command or a file."""
    for sentence in re.split(r"(?<=[.!?;])\s+(?=[^`]*(?:`[^`]*`[^`]*)*\Z)", claim.replace("’", "'")):
        if sentence.endswith("?"):
            continue
        for triggers in _readings(sentence):
            if not rule_page.faults_in(triggers) and not _stops_the_preferred(triggers, claim):
                return triggers
    return None


def for_pitfall(text: str) -> Triggers | None:
    """A note beside the command that a pitfall says has failed."""
    failed = re.search(r"(?m)^It came from (`+) ?(.+?) ?\1\.$", text)
    said_to_fail = re.search(_FAILS, text)
    if failed:
        pattern = _leading_words(failed[2])
    elif said_to_fail and _command(said_to_fail[0]):
        pattern = _leading_words(said_to_fail[1])
    else:
        return None
    return Triggers([pattern], [], [], NOTE) if pattern else None


def _readings(sentence: str) -> Iterator[Triggers]:
    forms: list[tuple[str, _Reader, str]] = [
        (rf"{_NEVER} (?:{_RUN}) (?:an? |the )?", _command, BLOCK),
        (rf"{_NEVER} {_EDIT} {_PLACE}", _path, BLOCK),
        (rf"{_NEVER} (?:{_USE}|writ(?:e|ing)|add(?:ing)?|leav(?:e|ing)) ", _command_or_text, BLOCK),
        (rf"{_NEVER} ", _known_command, BLOCK),
        (rf"{_NEVER} (?:do(?:ing)? an? |use )?", _force_push, BLOCK),
        (rf"{_PREFER}(?:,? and|,| [-–—]+)? \(?(?:not|never|instead of|rather than|over) ", _command_or_text, BLOCK),
        (r"^instead of (?:running |using )?(?=.*, (?:always |please )?(?:use|run) )", _command_or_text, BLOCK),
        (r"\bbefore (?:running |you run |every |each |any )?", _known_command, PAUSE),
        (rf"\b(?:after|when|whenever) (?:you )?{_EDIT} {_PLACE}", _path, NOTE),
    ]
    for opening, read, action in forms:
        for found in re.finditer(opening, sentence, re.IGNORECASE):
            if "no" in found.groupdict() and re.search(_NOT_AN_ORDER, sentence[: found.start()]):
                continue
            by_kind, rest = _listed(read, sentence[found.end() :])
            # A pause lets the agent go on where the claim leaves room for that.
            around = f"{sentence[: found.start()]} {re.split('[,:]', rest)[0]}"
            is_soft = re.search(r"(?i)\b(?:avoid|prefer)\b", found[0]) or re.search(
                _EXCEPTION, re.sub(_LASTING, "that", around)
            )
            if by_kind:
                commands, paths, texts = (by_kind.get(kind, []) for kind in rule_page.KINDS)
                patterns = list(dict.fromkeys(pattern for command in commands for pattern in _as_typed(command)))
                yield Triggers(patterns, paths, texts, PAUSE if action == BLOCK and is_soft else action)


def _as_typed(command: str) -> list[str]:
    """The patterns for a command as agents type it: its options may come late, and `--force` may be `-f`."""
    pattern = command if "*" in command else re.sub(r" (?=--?\w)", " * ", command, count=1)
    return list(_FORCE_PUSHES) if pattern in _FORCE_PUSHES else [pattern]


def _force_push(text: str) -> _Found | None:
    found = re.match(r"(?i)force[- ]push(?:ing)?\b", text)
    return (rule_page.COMMAND, _FORCE_PUSHES[0], text[found.end() :]) if found else None


def _listed(read: _Reader, text: str) -> tuple[dict[str, list[str]], str]:
    """The things of one kind that a text starts with, as in "npm or yarn", and the rest of the text."""
    first = read(text)
    if not first:
        return {}, text
    kind, value, rest = first
    values = [value]
    while joint := re.match(r",? n?or |, (?=[^,]+,? n?or )", rest):
        following = read(rest[joint.end() :])
        if not following or following[0] != kind:
            break
        values.append(following[1])
        rest = following[2]
    return {kind: values}, rest


def _first(text: str) -> tuple[str, bool, str]:
    """The code span or word that a text starts with, whether it is in backticks or quotes, and the rest."""
    if quoted := re.match(r"""`([^`]+)`|"([^"]+)"|'([^']+)'|“([^”]+)”""", text):
        return "".join(quoted.groups("")).strip(), True, text[quoted.end() :]
    word = re.split(r"[\s,;]", text)[0].rstrip(".!:")
    word = word if "(" in word else word.rstrip(")")
    return word, False, text[len(word) :]


def _command(text: str) -> _Found | None:
    code, is_quoted, rest = _first(text)
    if is_quoted and re.fullmatch(r"(?:\./)?[a-z][\w./-]*(?: .*)?", code):
        return rule_page.COMMAND, re.sub(r"<[^<>]+>|\.\.\.|…", "*", code).removesuffix(" *"), rest
    return _known_command(text)


def _known_command(text: str) -> _Found | None:
    code, is_quoted, rest = _first(text)
    if is_quoted:
        return _command(text) if code.partition(" ")[0] in _PROGRAMS else None
    if code.lower() not in _PROGRAMS:
        return None
    words = [code.lower()]
    following = ""
    while rest.startswith(" "):
        following, _, after = _first(rest[1:])
        is_a_script = words[-1] == "run" and following and not stopwords.is_common(following)
        if not (following in _SUBCOMMANDS or is_a_script or re.fullmatch(r"--?\w[\w=-]*", following)):
            break
        words.append(following)
        rest = after
        following = ""
    # "npm packages" and "git add ." are not the command that they start with.
    goes_on = (following.isalpha() and following not in _ENDINGS) or rest.startswith((" .", " /", " ~"))
    if goes_on or (len(words) == 1 and words[0] in _ALSO_ENGLISH):
        return None
    return rule_page.COMMAND, " ".join(words), rest


def _path(text: str) -> _Found | None:
    path, _, rest = _first(text)
    path = path.removeprefix("@").removeprefix("./")
    is_called_a_folder = re.match(r" (?:folder|directory|dir)\b", rest)
    if not re.fullmatch(r"[\w.*][\w.*/@-]*", path) or path.startswith("..") or path in _ENDINGS:
        return None
    name = path.rpartition("/")[2]
    if is_called_a_folder or (not name and "*" not in path):
        return rule_page.PATH, f"{path.rstrip('/')}/**", rest
    if re.search(_FILE_END, name) or "*" in path or name.startswith("."):
        return rule_page.PATH, path, rest
    return (rule_page.PATH, path if "." in name else f"{path}/**", rest) if "/" in path else None


def _command_or_text(text: str) -> _Found | None:
    if command := _known_command(text):
        return command
    code, is_quoted, rest = _first(text)
    if re.fullmatch(r"--[a-z][\w-]+", code):
        return rule_page.COMMAND, f"* {code}", rest
    if is_quoted and re.fullmatch(r"[a-z][\w-]*(?: [\w-]+)* --?\w.*", code):
        return _command(text)
    if re.search(_FILE_END, code) or code.endswith("/") or ("/" in code.strip("/") and not is_quoted):
        return None
    is_a_name = re.fullmatch(r"[A-Za-z_]\w+(?:\.[A-Za-z_]\w+)+(?:\(\))?|\w+\(\)|@[a-z]+-[\w-]+", code)
    # A short word such as `any` is inside too many others.
    is_telling = text.startswith("`") and (len(code) > 4 or not code.isalnum()) and len(code) > 2
    return (rule_page.TEXT, re.sub(r"\(\)\Z", "(", code), rest) if is_a_name or is_telling else None


def _stops_the_preferred(triggers: Triggers, claim: str) -> bool:
    """Whether the rule would also stop what the claim asks for, as in "use `pytest -x`, not `pytest`"."""
    for code in re.findall(r"`([^`]+)`", claim):
        is_the_trigger = _as_typed(code)[0] in triggers.commands or re.sub(r"\(\)\Z", "(", code) in triggers.texts
        if is_the_trigger or triggers.paths or re.search(r"<|\.\.\.|…", code) or code.startswith("-"):
            continue
        if Subject(ToolUse(".", command=code, writes={"file": code}), ".").matches(triggers):
            return True
    return False


def _leading_words(failed: str) -> str:
    """The start of the one command in a line that can have failed, without its files. It is "" if that is unclear."""
    try:
        commands = [each.words for each in line.split(failed) if each.words]
    except ValueError:
        return ""
    commands = [words for words in commands if words[0] not in ("cd", "export", "source", ".", "set", "sleep")]
    working = [words for words in commands if not programs.is_reader(words)] or commands[:1]
    if len(working) != 1:
        return ""
    words = working[0]
    while words and re.match(r"\w+=|(?:sudo|env)\Z", words[0]):
        words = words[1:]
    if not words or not re.fullmatch(r"[\w./-]+", words[0]):
        return ""
    leading = [words[0] if words[0].startswith("./") else words[0].rpartition("/")[2]]
    runs_a_script = re.fullmatch(r"python[\d.]*|node|bash|sh|ruby|tsx|bun|deno", leading[0])
    for word in words[1:_MAX_COMMAND_WORDS]:
        is_the_script = runs_a_script and len(leading) == 1 and re.fullmatch(r"\w[\w./-]*", word)
        if not (is_the_script or re.fullmatch(r"-{0,2}[A-Za-z][\w:-]*", word)):
            break
        leading.append(word)
        if is_the_script and "." in word:
            break
    is_any_use = runs_a_script or programs.is_reader(words)
    return "" if is_any_use and leading[1:] in ([], ["-c"], ["-e"]) else " ".join(leading)
