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
RUNNING, FAILED, COMPLETED, ABANDONED = "running", "failed", "completed", "abandoned"
PENDING, DONE, SKIPPED, NOT_TAKEN = "pending", "done", "skipped", "not_taken"
FINISHED = (DONE, SKIPPED, NOT_TAKEN)


@dataclass
class Progress:
    """Of one step, or of its quality check."""

    status: str = PENDING
    note: str = ""
    items: dict[str, str] = field(default_factory=dict)
    """The status of each item that has one."""
    rounds: list[str] = field(default_factory=list)
    """A loop's finished rounds, each with its summary."""
    outcome: str = ""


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
    started_at: str
    updated_at: str = ""
    status: str = RUNNING
    steps: dict[str, Progress] = field(default_factory=dict)
    """By key: `step`, `loop/step` or `step:check`."""
    ready: list[str] = field(default_factory=list)
    format: int = FORMAT

    @property
    def is_unfinished(self) -> bool:
        return self.status in (RUNNING, FAILED)

    @property
    def finished_steps(self) -> int:
        return sum(each.status in FINISHED for key, each in self.steps.items() if not {"/", ":"} & {*key})

    def of(self, key: str) -> Progress:
        return self.steps.get(key) or Progress()


def lock(space: Workspace) -> AbstractContextManager[None]:
    """Held while a run is read, changed and saved."""
    return locked(os.path.join(space.locations.runs, "lock"), wait=space.wait, what="a run")


def folder_of(space: Workspace, run_id: str) -> str:
    return os.path.join(space.locations.runs, run_id)


def save(space: Workspace, run: Run) -> None:
    run.updated_at = clock.now()
    files.write_atomic(os.path.join(folder_of(space, run.id), "state.json"), json.dumps(asdict(run), indent=1).encode())


def load(space: Workspace, run_id: str) -> Run:
    path = os.path.join(folder_of(space, run_id), "state.json")
    try:
        values = json.loads(files.read_bytes(path) or b"")
        if values["format"] > FORMAT:
            raise Invalid(f"The run {run_id} was started by a newer akw.", hint="Upgrade akw.")
        return Run(**values | {"steps": {key: Progress(**each) for key, each in values["steps"].items()}})
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Invalid(f"{path} is damaged.", hint="Delete its folder, and start the runbook again.") from None


def every(space: Workspace, *, everywhere: bool = False) -> list[Run]:
    """This project's, latest first."""
    found = []
    for name in os.listdir(space.locations.runs) if os.path.isdir(space.locations.runs) else ():
        try:
            if os.path.exists(os.path.join(folder_of(space, name), "state.json")):
                found.append(load(space, name))
        except Invalid as error:
            space.remarks.append(error.message)
    here = project_here(space) if found and not everywhere else None
    return sorted(
        (run for run in found if not here or here.holds(run.project)), key=lambda run: run.updated_at, reverse=True
    )


def find(space: Workspace, wanted: str | None) -> Run:
    """By id or by its runbook's name. With neither, the project's one unfinished run, or else its latest."""
    if (
        wanted
        and len(wanted) >= 4
        and (by_id := [run for run in every(space, everywhere=True) if run.id.startswith(wanted)])
    ):
        return by_id[0]
    known = [run for run in every(space) if wanted in (None, run.runbook)]
    if len(unfinished := [run for run in known if run.is_unfinished]) > 1:
        listed = ", ".join(f"{run.id} ({run.runbook})" for run in unfinished)
        raise Invalid(f"Several runs are unfinished: {listed}.", hint="Name one with --run.")
    if not known:
        raise NotFound(
            f"There is no run{f' {clean(wanted)!r}' if wanted else ''} here.",
            hint="Start one with `akw runbook start`.",
        )
    return (unfinished or known)[0]
