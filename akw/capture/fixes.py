"""Pairing each error in a session with what came before the same job next succeeded."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from akw.capture import excerpts, outline
from akw.hosts import event
from akw.index import stopwords
from akw.journal.sessions import Turn
from akw.shell import jobs, programs, signature
from akw.vault.episodes import Episode, Fix

_MAX_RAN = 3
_MAX_EDITED = 5
_SAID_CHARS = 200
_MAX_STEPS = 150  # A success that comes later than this says nothing of the error.
_MAX_STEPS_FOR_A_READER = 3
# Errors that come of where a command ran, and of how it was written. No edit of the code mends these.
_OF_THE_FOLDER = (
    r"(?i)script not found|missing script|command \S+ not found|no such file|no rule to make|no makefile|pathspec"
    r"|cargo\.toml|go\.mod|no pom|no configuration file|not a git repo|could not locate|command not found"
)
_OF_THE_COMMAND = (
    r"(?i)script not found|missing script|command not found|unrecognized (?:sub|option|arg)|unexpected argument"
    r"|(?:illegal|invalid|unknown) (?:option|flag|command)"
)
_OF_SOMETHING_MISSING = r"(?i)not found|(?:cannot|can't|could not|unable to) (?:find|open|load)|no module|not exist"
_SETS_UP_COMMANDS = r"(?i)(?:package\.json|makefile|justfile|\.(?:toml|ya?ml|sh|ini|cfg))$"
_ABOUT_A_FAILURE = (
    r"(?i)\b(?:fix|errors?|fail\w*|broken|again|retry|re-?run|try|logged in|installed|(?:re)?started|i've|i have)\b"
)
_FILTERS = r"\| *(?:grep|rg|wc|awk|sed|jq)\b|\|\| *(?:true|echo)|> */dev/null 2>&1 *;"


@dataclass
class _Step:
    """A command, an edit or something that the user said."""

    turn: int
    kind: str
    text: str
    exit_code: str = ""
    lines: list[str] = field(default_factory=list)
    told: set[str] = field(default_factory=set)
    """Those of its lines that an earlier episode holds."""
    folder: str = ""
    """Where it went first, within the project if it is there. "." is the project's own folder."""

    @property
    def has_failed(self) -> bool:
        return self.kind == event.FAILED_COMMAND or bool(self.lines)

    @property
    def has_succeeded(self) -> bool:
        return self.kind == event.COMMAND and not self.lines

    @functools.cached_property
    def signatures(self) -> dict[str, str]:
        """Its lines that are not generic, by their signatures."""
        return {known_as: line for line in self.lines if (known_as := signature.of(line))}


def episodes(turns: list[Turn], short_path: Callable[[str], str]) -> list[Episode]:
    """Each error of these turns, once for each time that it came up anew.

    One command's lines may be different errors. Each is followed alone, and those that end alike are shown together.
    """
    if not any(turn.texts(event.ERROR_LINES) for turn in turns):
        return []
    steps = list(_steps(turns, short_path))
    found = []
    for place, step in enumerate(steps):
        own: list[Episode] = []
        for line in [line for line in step.lines if line not in step.told]:
            reach = _MAX_STEPS_FOR_A_READER if programs.only_reads(step.text) else _MAX_STEPS
            episode = _follow(step, line, steps[place + 1 : place + 1 + reach])
            alike = next((other for other in own if (other.fix, other.tried) == (episode.fix, episode.tried)), None)
            if alike:
                alike.lines.append(line)
            else:
                own.append(episode)
        found += own
    return found


def _steps(turns: list[Turn], short_path: Callable[[str], str]) -> Iterator[_Step]:
    for turn in turns:
        steps: list[_Step] = []
        commands: dict[str, _Step] = {}  # By id, since an import may add a command's error long after the command.
        for entry in turn.entries:
            if entry.kind in event.COMMANDS:
                steps.append(_Step(turn.number, entry.kind, entry.text, folder=_folder(entry.text, short_path)))
                commands[entry.call_id] = steps[-1]
            elif entry.is_from_user:
                steps.append(_Step(turn.number, entry.kind, entry.text))
            elif entry.kind == event.FILE:
                steps.append(_Step(turn.number, entry.kind, short_path(entry.text)))
            elif entry.kind == event.EXIT_CODE and entry.call_id in commands:
                commands[entry.call_id].exit_code = entry.text
            elif entry.kind == event.ERROR_LINES and entry.call_id in commands:
                commands[entry.call_id].lines = entry.text.split("\n")
        yield from steps


def _folder(line: str, short_path: Callable[[str], str]) -> str:
    folder = jobs.folder_of(line)
    return folder and (os.path.dirname(short_path(f"{folder}/file")) or ".")


def _follow(failure: _Step, line: str, later: list[_Step]) -> Episode:
    """Follow one line of an error until its job succeeds.

    What came before the same error again did not help. If the job fails in another way in between, the fix is what
    came before that.
    """
    episode = Episode(failure.turn, jobs.shown(failure.text), [line], failure.exit_code)
    own = signature.of(line)
    between: list[_Step] = []
    fix = None
    runs: list[_Step] = []
    for step in later:
        is_same_job = step.kind in event.COMMANDS and _is_same_job(step, failure, line)
        if is_same_job:
            runs.append(step)
        is_nameless = is_same_job and step.has_failed and not step.signatures
        if is_nameless:
            step.told.update(step.lines)  # Its output was trimmed to a line that names nothing.
        if own in step.signatures or (is_nameless and not own):
            step.told.add(step.signatures.get(own, ""))
            if is_same_job:
                in_vain = _fix(failure, line, between, step)
                episode.tried += [*in_vain.ran, *filter(None, [in_vain.changed])]
                between = []
                fix = None
        elif is_same_job and step.has_succeeded and _shows_success(step, failure, between):
            episode.fix = fix or _fix(failure, line, between, step)
            break
        elif is_same_job and step.signatures:
            so_far = _fix(failure, line, between, step)
            is_past = so_far.ran or so_far.edited or re.search(_OF_THE_COMMAND, line)
            fix = fix or (so_far if is_past and so_far != Fix() else None)
            if fix and re.search(_OF_THE_COMMAND, line):  # The job ran this time, whatever it then found.
                episode.fix = fix
                break
        elif not is_same_job:
            between.append(step)
    for run in runs if episode.fix and episode.fix.changed else ():
        if episode.fix and jobs.shown(run.text, unlike=failure.text) == episode.fix.changed:
            episode.command = jobs.shown(failure.text, unlike=run.text)
    worked = [*episode.fix.ran, episode.fix.changed] if episode.fix else []
    episode.tried = [command for command in dict.fromkeys(episode.tried) if command not in worked][-_MAX_RAN:]
    return episode


def _is_same_job(step: _Step, failure: _Step, line: str) -> bool:
    """Whether a command asks for the job that failed, so that its end says something of this line."""
    if "--log-failed" in failure.text:  # Reading another run's log mends nothing. Only CI can say that CI passed.
        return "gh pr checks" in step.text or "--exit-status" in step.text
    if line.startswith("CONFLICT ("):  # A merge is finished, and not run again.
        return "git commit" in step.text or "--continue" in step.text
    if programs.only_reads(failure.text):
        return _is_same_look_up(step.text, failure.text, line)
    return _is_in_reach(step, failure, line) and _same_job(step, failure) is not None


def _same_job(step: _Step, failure: _Step) -> jobs.Job | None:
    """Nothing tells which command of a list failed. A list stops at its failure, so its last job is the one to pass.

    A narrower run of tests counts if the error names all that it runs. A run that skips more of the work never does.
    """
    said = " ".join(failure.lines)
    for failed in jobs.of(failure.text)[-1:]:
        for job in jobs.of(step.text):
            if not job.skips <= failed.skips:
                continue
            is_named = bool(job.check and job.targets) and all(target in said for target in job.targets)
            if job.covers(failed) or (is_named and job.name == failed.name):
                return job
    return None


def _is_in_reach(step: _Step, failure: _Step, line: str) -> bool:
    """Whether a command ran where it could have met the error. In another package, the same job runs other tests."""
    if step.folder in ("", ".", failure.folder) or re.search(_OF_THE_FOLDER, line):
        return True
    if re.search(_OF_SOMETHING_MISSING, line) and _looks_elsewhere(step, failure, line):
        return True
    is_above = failure.folder.startswith(f"{step.folder}/") or step.folder.startswith("..")
    return is_above or f"{os.path.basename(step.folder)}/" in failure.text + line


def _looks_elsewhere(step: _Step, failure: _Step, line: str) -> bool:
    """Whether a command is the failed one, run in a folder that may have what that lacked.

    A check or a package manager finds other work there, unless it is given the very file that was missing.
    """
    job = _same_job(step, failure)
    if job is None:
        return False
    is_named = any("." in target and target in line for target in job.targets)
    return is_named or (job.runs_code and job.words == jobs.of(failure.text)[-1].words)


def _is_same_look_up(line: str, failed_line: str, error: str) -> bool:
    """Whether a look-up is the failed one, written another way. Half of it, run alone, is not."""
    if line == failed_line:
        return True
    if not programs.only_reads(line) or re.search(_OF_THE_FOLDER, error) or line.strip() in failed_line:
        return False
    if "|" in failed_line and "|" not in line:
        return False
    refused = [word for word in failed_line.split() if word.startswith("-") and word.lstrip("-") in _names_in(error)]
    if not set(refused).isdisjoint(line.split()):
        return False  # A pipe may have hidden that it was refused again.
    return any(job.covers(failed) for job in jobs.of(line) for failed in jobs.of(failed_line))


def _names_in(error: str) -> list[str]:
    return re.findall(r"\w[\w-]*", error)


def _shows_success(step: _Step, failure: _Step, between: list[_Step]) -> bool:
    """Whether a command would have shown the failure. A filter may hide it, and so may a shorter `tail`."""
    if step.text == failure.text or programs.only_reads(step.text) or not programs.hides_exit_code(step.text):
        return True
    if re.search(_FILTERS, step.text) or "--log-failed" in failure.text:
        return False
    has_changed = any(other.kind == event.FILE or _may_mend(other) for other in between)
    return has_changed or _differs(failure, step, after_a_change=False)


def _fix(failure: _Step, line: str, between: list[_Step], success: _Step) -> Fix:
    related = _before_other_work(failure, between)
    edited = _edited(line, between, related)
    ran = [jobs.shown(step.text) for step in related if _may_mend(step)]
    if not ran and not edited:  # Nothing else explains it, so an unknown command just before the success may.
        ran = [jobs.shown(step.text) for step in related[-1:] if _may_act(step)]
    said = [step.text for step in related if step.kind in event.BY_USER and outline.names_a_task(step.text)]
    is_changed = _differs(failure, success, after_a_change=bool(edited or ran))
    if "--check" in failure.text.split() and "--check" not in success.text.split() and _may_mend(success):
        ran.append(jobs.shown(success.text))  # A formatter mends what its check found, and does not replace the check.
        is_changed = False
    return Fix(
        changed=jobs.shown(success.text, unlike=failure.text) if is_changed else "",
        ran=list(dict.fromkeys(ran))[-_MAX_RAN:],
        edited=edited[:_MAX_EDITED],
        said=excerpts.gist(said[-1], _SAID_CHARS) if said else "",
    )


def _before_other_work(failure: _Step, between: list[_Step]) -> list[_Step]:
    """The steps before the user asked for something that has nothing to do with the error."""
    for place, step in enumerate(between):
        is_new_task = (
            step.kind == event.PROMPT and outline.names_a_task(step.text) and not _is_about(step.text, failure)
        )
        if is_new_task and any(later.kind == event.FILE for later in between[place:]):
            return between[:place]
    return between


def _is_about(request: str, failure: _Step) -> bool:
    checks = {job.check for job in jobs.of(failure.text)} - {""}
    if re.search(_ABOUT_A_FAILURE, request[:_SAID_CHARS]) or any(check in request[:_SAID_CHARS] for check in checks):
        return True
    words = signature.words_of(" ".join([jobs.shown(failure.text), *failure.lines]))
    return not set(stopwords.telling(" ".join(words))).isdisjoint(stopwords.telling(request[:_SAID_CHARS]))


def _edited(line: str, between: list[_Step], related: list[_Step]) -> list[str]:
    """The edited files that the error names, or else those that may have to do with it."""
    named = [step.text for step in between if step.kind == event.FILE and os.path.basename(step.text) in line]
    others = [step.text for step in related if step.kind == event.FILE]
    if re.search(_OF_THE_COMMAND, line):
        others = [path for path in others if re.search(_SETS_UP_COMMANDS, path)]
    return list(dict.fromkeys(named or others))


def _may_mend(step: _Step) -> bool:
    """Whether a command succeeded, and may have changed something that another depends on."""
    if not step.has_succeeded:
        return False
    if step.folder and not jobs.of(step.text):
        return True
    return any(job.may_mend for job in jobs.of(step.text))


def _may_act(step: _Step) -> bool:
    return step.has_succeeded and any(job.may_act for job in jobs.of(step.text))


def _differs(failure: _Step, step: _Step, *, after_a_change: bool) -> bool:
    """Whether the command was changed in a way that may be the fix.

    After another change, only what is seldom added by chance counts: an option, a variable, `sudo`, or a runner where
    something was missing.
    """
    if programs.only_reads(failure.text):
        return step.text != failure.text
    job = _same_job(step, failure)
    if job is None or "--log-failed" in failure.text or "--continue" in step.text:
        return False
    failed = jobs.of(failure.text)[-1]
    if after_a_change:
        added = set(_setting(step.text, job).split()) - set(failure.text.split())
        is_missing = re.search(_OF_SOMETHING_MISSING, " ".join(failure.lines))
        return (
            any(word.startswith("--") and word not in failed.words for word in job.words)
            or any(re.match(r"[A-Z_]+=|sudo\Z", word) for word in added)
            or bool(is_missing and set(job.lead) - set(failed.lead))
        )
    return job.words != failed.words or _setting(step.text, job) != _setting(failure.text, failed)


def _setting(line: str, job: jobs.Job) -> str:
    """What stands before a job in its line, such as a `cd`, a variable or another command."""
    return line.partition(" ".join(job.words[:2]))[0].strip()
