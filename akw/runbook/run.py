"""Starting a run, showing it, and recording what the agent did in it. akw executes no step."""

import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from akw.base import clock, files
from akw.base.errors import AkwError, Refused
from akw.base.text import clean
from akw.current_project import project_here
from akw.redaction.redact import redact
from akw.runbook import check, marks, model, next_steps, parameters, run_state, slots
from akw.runbook.files import source_files, source_hash
from akw.runbook.model import Runbook, Step
from akw.runbook.next_steps import Action
from akw.runbook.run_state import Run
from akw.workspace import Workspace


@dataclass(frozen=True)
class Next:
    """Where a run stands, and what to do next in it."""

    run: str
    runbook: str
    status: str
    folder: str
    steps: list[Action]
    error_handling: list[tuple[str, str]]
    """The author's advice. It is given only once a step has failed."""


@dataclass(frozen=True)
class Outline:
    """A run's runbook in short."""

    description: str
    steps: dict[str, str]
    """The description of each step and quality check, by key and in order."""
    error_handling: list[tuple[str, str]]


def start(space: Workspace, path: str, given: Mapping[str, str], *, folder: str = "", restart: bool = False) -> Next:
    """Start a run, or resume the unfinished one of the same runbook, values and folder. `restart` abandons that one."""
    space.require_initialised()
    book, _ = check.sound(path)
    values = parameters.checked(book, given)
    folder = os.path.realpath(folder or space.folder)
    project = project_here(space, register=True)
    space.locations.make(space.locations.runs)
    with run_state.lock(space):
        for earlier in run_state.every(space):
            is_same = earlier.runbook == book.name and earlier.folder == folder and earlier.parameters == values
            if is_same and earlier.is_unfinished:
                if not restart:
                    return _resume(space, earlier, book)
                earlier.status = run_state.ABANDONED
                run_state.save(space, earlier)
        run = Run(
            id=os.urandom(4).hex(),
            runbook=book.name,
            project=project.id or project.name,
            folder=folder,
            parameters=values,
            source_hash=source_hash(book),
            total=len(book.steps),
            started_at=clock.now(),
        )
        _copy_source(book, _source_folder(space, run))
        return _save(space, _book_of(space, run), run)


def upcoming(space: Workspace, wanted: str | None) -> Next:
    """What to do next in a run. `wanted` is as for `run_state.find`."""
    run = run_state.find(space, wanted)
    return _next(_book_of(space, run), run)


def status(space: Workspace, wanted: str | None) -> dict[str, object]:
    """A run for JSON output, with a row for every step and quality check in order."""
    run = run_state.find(space, wanted)
    keys = [key for key, _ in _in_order(_book_of(space, run).steps, "")]
    rows = [{"id": key, "ready": key in run.ready} | vars(run.of(key)) for key in keys]
    return vars(run) | {"finished_steps": run.finished_steps, "steps": rows}


def outline(space: Workspace, run: Run) -> Outline:
    """What a run's runbook says. If its copy is damaged, this remarks on that, and gives the keys that the run has."""
    try:
        book = _book_of(space, run)
    except AkwError as error:
        space.remarks.append(f"The run's copy of its runbook cannot be read. {error.message}")
        return Outline("", dict.fromkeys([*run.steps, *run.ready], ""), [])
    return Outline(book.description, dict(_in_order(book.steps, "")), book.error_handling)


def mark(
    space: Workspace,
    wanted: str | None,
    key: str,
    status: str,
    *,
    item: str | None = None,
    result: str = "",
    note: str = "",
) -> Next:
    """Record that a step, or one item of it, is done, skipped or failed."""
    run_id = run_state.find(space, wanted).id
    reported = marks.Mark(key, status, item, result, note=redact(clean(note)).strip())
    with run_state.lock(space):
        run = run_state.load(space, run_id)
        if not run.is_unfinished:
            raise Refused(f"The run {run.id} is {run.status}.", hint="Start another with `akw runbook start`.")
        book, schemas = check.sound(_source_folder(space, run))
        marks.apply(book, schemas, run, reported, space.actor)
        return _save(space, book, run)


def abandon_run(space: Workspace, wanted: str | None) -> Next:
    """Give a run up. One that is over already keeps its status."""
    run_id = run_state.find(space, wanted).id
    with run_state.lock(space):
        run = run_state.load(space, run_id)
        if run.is_unfinished:
            run.status = run_state.ABANDONED
        run.ready = []
        run_state.save(space, run)
    return Next(run.id, run.runbook, run.status, run.folder, steps=[], error_handling=[])


def _resume(space: Workspace, run: Run, current: Runbook) -> Next:
    changed = " It keeps the runbook as it was then." if run.source_hash != source_hash(current) else ""
    space.remarks.append(f"Resuming the run {run.id}.{changed} Add --restart to begin again.")
    return _next(_book_of(space, run), run)


def _source_folder(space: Workspace, run: Run) -> str:
    """Where a run keeps its own copy of the runbook."""
    return os.path.join(run_state.folder_of(space, run.id), "source")


def _copy_source(book: Runbook, folder: str) -> None:
    for name, data in source_files(book).items():
        target = os.path.join(folder, name)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        files.write_atomic(target, data)
        if name in book.files:
            shutil.copymode(os.path.join(book.folder, name), target)


def _book_of(space: Workspace, run: Run) -> Runbook:
    book, _ = check.sound(_source_folder(space, run))
    return book


def _in_order(steps: list[Step], prefix: str) -> Iterator[tuple[str, str]]:
    """The key and description of each step, followed by those of its body and its quality check."""
    for step in model.in_order(steps):
        key = prefix + step.id
        yield key, step.description
        yield from _in_order(step.body, f"{key}/")
        if step.check:
            yield key + slots.CHECK_SUFFIX, f"The quality check of {step.id}."


def _save(space: Workspace, book: Runbook, run: Run) -> Next:
    """Work out what is ready in a run, and save it."""
    run.ready = [slot.key for slot in slots.ready(run, book.steps)]
    if not run.ready:
        run.status = run_state.COMPLETED
    elif any(run.of(key).status == run_state.FAILED for key in run.ready):
        run.status = run_state.FAILED
    else:
        run.status = run_state.RUNNING
    # This comes before the save, so that a step which wrote bad items for the next one is refused at once.
    following = _next(book, run)
    run_state.save(space, run)
    return following


def _next(book: Runbook, run: Run) -> Next:
    advice = book.error_handling if run.status == run_state.FAILED else []
    return Next(run.id, run.runbook, run.status, run.folder, next_steps.actions(book, run), advice)
