"""Pairing each error in a session with what came before the same job next succeeded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from akw.capture import outline, wording
from akw.hosts import event
from akw.journal.sessions import Turn
from akw.shell import jobs, programs, signature
from akw.vault.episodes import Episode, Fix

_MAX_RAN = 3
_MAX_EDITED = 5
_SAID_CHARS = 200
_MAX_STEPS = 150  # A success that comes later than this says nothing of the error.
_MAX_STEPS_FOR_A_READER = 3
_MENDS_NOTHING = ("git add", "git commit", "git push", "git branch", "gh pr", "gh run", "akw")


@dataclass
class _Step:
    """A command, an edit or something that the user said."""

    turn: int
    kind: str
    text: str
    exit_code: str = ""
    lines: list[str] = field(default_factory=list)
    is_told: bool = False
    """Whether an earlier episode holds this failure."""

    @property
    def has_failed(self) -> bool:
        return self.kind == event.FAILED_COMMAND or bool(self.lines)

    @property
    def has_succeeded(self) -> bool:
        return self.kind == event.COMMAND and not self.lines

    @property
    def signatures(self) -> list[str]:
        return list(filter(None, map(signature.of, self.lines)))


def episodes(turns: list[Turn], short_path: Callable[[str], str]) -> list[Episode]:
    """Each error of these turns, once for each time that it came up anew."""
    if not any(turn.texts(event.ERROR_LINES) for turn in turns):
        return []
    steps = list(_steps(turns, short_path))
    found = []
    for place, step in enumerate(steps):
        if step.lines and not step.is_told:
            reach = _MAX_STEPS_FOR_A_READER if programs.only_reads(step.text) else _MAX_STEPS
            found.append(_follow(step, steps[place + 1 : place + 1 + reach]))
    return found


def _steps(turns: list[Turn], short_path: Callable[[str], str]) -> Iterator[_Step]:
    for turn in turns:
        steps: list[_Step] = []
        for entry in turn.entries:
            if entry.kind in event.COMMANDS or entry.is_from_user:
                steps.append(_Step(turn.number, entry.kind, entry.text))
            elif entry.kind == event.FILE:
                steps.append(_Step(turn.number, entry.kind, short_path(entry.text)))
            elif entry.kind in (event.ERROR_LINES, event.EXIT_CODE):
                command = _command_of(turn, steps, entry.call_id)
                if command and entry.kind == event.EXIT_CODE:
                    command.exit_code = entry.text
                elif command:
                    command.lines = entry.text.split("\n")
        yield from steps


def _command_of(turn: Turn, steps: list[_Step], call_id: str) -> _Step | None:
    """The step of the command with this id. An import may add a command's error long after the command."""
    ids = [entry.call_id for entry in turn.entries if entry.kind in event.COMMANDS]
    commands = [step for step in steps if step.kind in event.COMMANDS]
    return next((step for step, own in reversed(list(zip(commands, ids, strict=False))) if own == call_id), None)


def _follow(failure: _Step, later: list[_Step]) -> Episode:
    """Follow an error until its job succeeds.

    What came before the same error again did not help. If the job fails in another way in between, the fix is what
    came before that.
    """
    episode = Episode(failure.turn, jobs.shown(failure.text), failure.lines, failure.exit_code)
    own = failure.signatures[:1]
    between: list[_Step] = []
    fix = None
    for step in later:
        is_same_job = step.kind in event.COMMANDS and _is_same_job(step.text, failure.text)
        is_same_error = bool(own) and own[0] in step.signatures
        if is_same_error or (is_same_job and step.has_failed and not own and not step.signatures):
            step.is_told = step.is_told or not step.signatures or step.signatures[0] in failure.signatures
            if is_same_job:
                in_vain = _fix(failure, between, step)
                episode.tried += [*in_vain.ran, *filter(None, [in_vain.changed])]
                between = []
                fix = None
        elif is_same_job and step.has_succeeded and _shows_its_end(step.text):
            episode.fix = fix or _fix(failure, between, step)
            break
        elif is_same_job and step.signatures:
            fix = fix or (_fix(failure, between, step) if between else None)
        elif is_same_job and step.has_failed:
            step.is_told = True  # Its output was trimmed to a line that names nothing.
        else:
            between.append(step)
    worked = [*episode.fix.ran, episode.fix.changed] if episode.fix else []
    episode.tried = [command for command in dict.fromkeys(episode.tried) if command not in worked][-_MAX_RAN:]
    return episode


def _is_same_job(line: str, failed_line: str) -> bool:
    """Nothing tells which command of a list failed. A list stops at its failure, so its last job is the one to pass."""
    failed = jobs.of(failed_line)
    return bool(failed) and any(job.covers(failed[-1]) for job in jobs.of(line))


def _shows_its_end(line: str) -> bool:
    """Whether a command would have shown a failure. One that is filtered may hide it."""
    return programs.only_reads(line) or not ("| grep" in line or "|| true" in line or "| wc" in line)


def _fix(failure: _Step, between: list[_Step], success: _Step) -> Fix:
    edited = list(dict.fromkeys(step.text for step in between if step.kind == event.FILE))
    named = [path for path in edited if any(path.rpartition("/")[2] in line for line in failure.lines)]
    ran = [jobs.shown(step.text) for step in between if step.has_succeeded and _may_mend(step.text)]
    said = [step.text for step in between if step.kind in event.BY_USER and outline.names_a_task(step.text)]
    return Fix(
        changed=jobs.shown(success.text)
        if _differs(failure.text, success.text, after_a_change=bool(edited or ran))
        else "",
        ran=list(dict.fromkeys(ran))[-_MAX_RAN:],
        edited=(named or edited)[:_MAX_EDITED],
        said=wording.gist(said[-1], _SAID_CHARS) if said else "",
    )


def _may_mend(line: str) -> bool:
    """Whether a command may have changed something that another depends on."""
    if line.startswith("cd ") and not jobs.of(line):
        return True
    if programs.only_reads(line):
        return " -i" in line or " > " in line or " >> " in line
    return any(job.check in ("", jobs.BUILD) and not job.name.startswith(_MENDS_NOTHING) for job in jobs.of(line))


def _differs(failed_line: str, line: str, *, after_a_change: bool) -> bool:
    """Whether the command was changed in a way that may be the fix. After another change, only new options count."""
    failed = jobs.of(failed_line)[-1]
    job = next(job for job in jobs.of(line) if job.covers(failed))
    if after_a_change:
        return any(word.startswith("--") and word not in failed.words for word in job.words)
    return jobs.shown(line) != jobs.shown(failed_line) and (
        job.words != failed.words or _setting(line) != _setting(failed_line)
    )


def _setting(line: str) -> str:
    """What stands before a line's last job, such as a `cd`, a variable or another command."""
    return line.partition(" ".join(jobs.of(line)[-1].words[:2]))[0].strip()
