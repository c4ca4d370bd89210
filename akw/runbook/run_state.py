"""The stored state of runs. Each has a folder with its state and its own copy of the runbook."""

import json
import os
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field

from akw.base import clock, files
from akw.base.errors import Invalid, NotFound
from akw.base.locks import locked
from akw.base.text import clean
from akw.current_project import project_here
from akw.workspace import Workspace

FORMAT = 1

# The statuses of a run.
RUNNING = "running"
FAILED = "failed"
COMPLETED = "completed"
ABANDONED = "abandoned"

# The statuses of a step, which can also be FAILED.
PENDING = "pending"
DONE = "done"
SKIPPED = "skipped"
NOT_TAKEN = "not_taken"
FINISHED = (DONE, SKIPPED, NOT_TAKEN)

_MIN_ID_PREFIX_CHARS = 4


@dataclass
class Progress:
    """How far one step is, or its quality check."""

    status: str = PENDING
    note: str = ""
    items: dict[str, str] = field(default_factory=dict)
    """The status of each item that has one."""
    rounds: list[str] = field(default_factory=list)
    """The summary of each round that a loop has finished."""
    outcome: str = ""
    """A quality check's verdict, or why a loop ended."""

    @property
    def is_finished(self) -> bool:
        return self.status in FINISHED

    def has_finished(self, item_key: str) -> bool:
        return self.items.get(item_key) in FINISHED


@dataclass
class Run:
    id: str
    runbook: str
    project: str
    folder: str
    """Where its inputs and outputs are."""
    parameters: dict[str, str]
    source_hash: str
    total: int
    """How many steps the runbook has, not counting those inside loops."""
    started_at: str
    updated_at: str = ""
    status: str = RUNNING
    steps: dict[str, Progress] = field(default_factory=dict)
    """The progress so far, by key: `step`, `loop/step` or `step:check`."""
    ready: list[str] = field(default_factory=list)
    """The keys that can be marked now."""
    format: int = FORMAT

    @property
    def is_unfinished(self) -> bool:
        return self.status in (RUNNING, FAILED)

    @property
    def finished_steps(self) -> int:
        """How many of the `total` steps are finished."""
        top_level = [progress for key, progress in self.steps.items() if "/" not in key and ":" not in key]
        return sum(progress.is_finished for progress in top_level)

    @property
    def failures(self) -> dict[str, Progress]:
        """The progress of each step that stands as failed, by key."""
        return {key: progress for key, progress in self.steps.items() if progress.status == FAILED}

    def of(self, key: str) -> Progress:
        """The progress under a key. A step that has none yet is pending."""
        return self.steps.get(key) or Progress()


def lock(space: Workspace) -> AbstractContextManager[None]:
    """The lock to hold while a run is read, changed and saved."""
    return locked(os.path.join(space.locations.runs, "lock"), wait=space.wait, what="a run")


def folder_of(space: Workspace, run_id: str) -> str:
    return os.path.join(space.locations.runs, run_id)


def save(space: Workspace, run: Run) -> None:
    run.updated_at = clock.now()
    files.write_atomic(_state_file(space, run.id), json.dumps(asdict(run), indent=1).encode())


def load(space: Workspace, run_id: str) -> Run:
    """Read a run's state. Raises `Invalid` if it is damaged, or of a newer format."""
    path = _state_file(space, run_id)
    try:
        values = json.loads(files.read_bytes(path) or b"")
        if values["format"] > FORMAT:
            raise Invalid(f"The run {run_id} was started by a newer akw.", hint="Upgrade akw.")
        values["steps"] = {key: Progress(**progress) for key, progress in values["steps"].items()}
        return Run(**values)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Invalid(f"{path} is damaged.", hint="Delete its folder, and start the runbook again.") from None


def ids(space: Workspace) -> list[str]:
    """The id of every project's runs."""
    if not os.path.isdir(space.locations.runs):
        return []
    return [run_id for run_id in os.listdir(space.locations.runs) if os.path.isfile(_state_file(space, run_id))]


def every(space: Workspace, *, everywhere: bool = False) -> list[Run]:
    """This project's runs, latest first. One that cannot be read is left out, and named in a remark."""
    runs = []
    for run_id in ids(space):
        try:
            runs.append(load(space, run_id))
        except Invalid as error:
            space.remarks.append(error.message)
    if runs and not everywhere:
        here = project_here(space)
        runs = [run for run in runs if here.holds(run.project)]
    return sorted(runs, key=lambda run: run.updated_at, reverse=True)


def find(space: Workspace, wanted: str | None) -> Run:
    """The run that a command means, by the start of its id or by its runbook's name.

    With a name or with nothing, that is the project's one unfinished run, or else its latest.
    """
    if wanted and len(wanted) >= _MIN_ID_PREFIX_CHARS:
        for run in every(space, everywhere=True):
            if run.id.startswith(wanted):
                return run
    known = [run for run in every(space) if wanted in (None, run.runbook)]
    if not known:
        named = f" {clean(wanted)!r}" if wanted else ""
        raise NotFound(f"There is no run{named} here.", hint="Start one with `akw runbook start`.")
    unfinished = [run for run in known if run.is_unfinished]
    if len(unfinished) > 1:
        listed = ", ".join(f"{run.id} ({run.runbook})" for run in unfinished)
        raise Invalid(f"Several runs are unfinished: {listed}.", hint="Name one with --run.")
    return unfinished[0] if unfinished else known[0]


def _state_file(space: Workspace, run_id: str) -> str:
    return os.path.join(folder_of(space, run_id), "state.json")
