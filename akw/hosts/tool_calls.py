"""What is kept of a tool call. Hooks and imports of every host turn a call and its result into entries here."""

import re

from akw.hosts import event
from akw.hosts.event import Entry

# How a call ended.
SUCCEEDED = "succeeded"
FAILED = "failed"
REFUSED = "refused"
INTERRUPTED = "interrupted"
UNKNOWN = "unknown"

_COMMAND_KINDS = {
    SUCCEEDED: event.COMMAND,
    FAILED: event.FAILED_COMMAND,
    REFUSED: event.REFUSED_COMMAND,
    INTERRUPTED: event.INTERRUPTED_COMMAND,
    UNKNOWN: event.UNKNOWN_COMMAND,
}

_OUTPUT_READ = 20_000  # Characters at each end. Hooks and scripts print much between a command's own lines.
_COMMITS = r"(?m)(?:^|[;&|(])\s*(?:[\w=./-]+ )?git(?: -[Cc] \S+)* commit\b"
_COMMIT_LINE = r"(?m)^\[[^\[\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)"
_MESSAGE_OPTION = r""" (?:-[a-z]*m|--message)[ =]?(?:"\$\(cat <<\S+\s+(.+)|"([^"$\n]+)|'([^'\n]+))"""
_OPENS_REQUEST = r"\b(?:gh pr|glab mr) create\b"
_REQUEST_ADDRESS = r"https://[\w./-]+/(?:pull|merge_requests)/\d+"
_TITLE_OPTION = r""" (?:--title|-t)[ =](?:"([^"$\n]+)|'([^'\n]+))"""


class Result:
    """How a call ended. `output` is looked through and not stored, and `reason` is the person's for refusing."""

    def __init__(self, outcome: str, output: str = "", *, exit_code: int | None = None, reason: str = "") -> None:
        self.outcome = outcome
        self.output = output
        self.exit_code = exit_code
        self.reason = reason


def exited(exit_code: object, output: str) -> Result:
    """The result of a command that ran. Without a number for its exit code, its outcome is unknown."""
    if not isinstance(exit_code, int):
        return Result(UNKNOWN, output)
    return Result(FAILED if exit_code else SUCCEEDED, output, exit_code=exit_code)


def command(line: str, call_id: str, result: Result) -> list[Entry]:
    """A shell command, with its error, or the commits and the pull request that it made."""
    if not line.strip():
        return reason(call_id, result)
    entries = [Entry(_COMMAND_KINDS[result.outcome], line, call_id), *_error(line, call_id, result)]
    if "commit" in line and re.search(_COMMITS, line):
        entries += [Entry(event.COMMIT, commit, call_id) for commit in _commits(line, result)]
    if " create" in line and result.outcome == SUCCEEDED and re.search(_OPENS_REQUEST, line):
        entries.append(Entry(event.PULL_REQUEST, _pull_request(line, result), call_id))
    return entries + reason(call_id, result)


def edit(paths: list[str], call_id: str, result: Result) -> list[Entry]:
    """The files that a call changed, or that it was not let change."""
    if result.outcome in (FAILED, INTERRUPTED):
        return []
    kind = event.REFUSED_FILE if result.outcome == REFUSED else event.FILE
    return [Entry(kind, path, call_id) for path in paths if path] + reason(call_id, result)


def plan(text: str, call_id: str, result: Result) -> list[Entry]:
    """A plan that the agent put to the person."""
    kind = event.APPROVED_PLAN if result.outcome == SUCCEEDED else event.PLAN
    return [Entry(kind, text, call_id), *reason(call_id, result)]


def answers(pairs: list[tuple[str, str]], call_id: str) -> list[Entry]:
    """Each question that the person answered, and then the answer."""
    entries = []
    for question, answer in pairs:
        if answer.strip():
            entries += [Entry(event.QUESTION, question, call_id), Entry(event.ANSWER, answer.strip(), call_id)]
    return entries


def reason(call_id: str, result: Result) -> list[Entry]:
    """The person's reason for refusing a call of any tool, if they gave one."""
    if not result.reason:
        return []
    from akw.hosts import speakers

    words = speakers.own_words(result.reason).strip()
    return [Entry(event.REASON, words, call_id)] if words else []


def _error(line: str, call_id: str, result: Result) -> list[Entry]:
    entries = [Entry(event.EXIT_CODE, str(result.exit_code), call_id)] if result.exit_code else []
    if not result.output or result.outcome in (REFUSED, INTERRUPTED):
        return entries
    from akw.hosts import failures

    lines = failures.lines(line, result.output, failed=result.outcome == FAILED)
    return [*entries, Entry(event.ERROR_LINES, lines, call_id)] if lines else entries


def _commits(line: str, result: Result) -> list[str]:
    """The commits that git reported. Where it was kept quiet, the command's own message stands in."""
    reported = re.findall(_COMMIT_LINE, _ends(result.output))
    if reported:
        return [f"{commit_id} {subject.strip()}" for commit_id, subject in reported]
    is_doubtful = "--dry-run" in line or "nothing to commit" in result.output or "|" in line.rpartition("\n")[2]
    if result.outcome != SUCCEEDED or is_doubtful:
        return []
    return [_option(_MESSAGE_OPTION, line[line.index(" commit") :])]


def _pull_request(line: str, result: Result) -> str:
    addresses = re.findall(_REQUEST_ADDRESS, _ends(result.output))
    return f"{addresses[-1]} {_option(_TITLE_OPTION, line)}".strip() if addresses else ""


def _option(pattern: str, line: str) -> str:
    """The first line of an option's value, in whichever way it is quoted."""
    match = re.search(pattern, line)
    return "".join(match.groups("")).strip() if match else ""


def _ends(output: str) -> str:
    if len(output) <= 2 * _OUTPUT_READ:
        return output
    return f"{output[:_OUTPUT_READ]}\n{output[-_OUTPUT_READ:]}"
