"""Starting a run, and recording what the agent did in it. akw executes no step."""

import math
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base import clock, files
from akw.base.errors import Invalid, NotFound, Refused
from akw.base.text import clean, count
from akw.current_project import project_here
from akw.redaction.redact import redact
from akw.runbook import check, model, next_steps, placeholders, run_state, yaml_fields
from akw.runbook.files import NAME, source_hash
from akw.runbook.model import Runbook
from akw.runbook.next_steps import Action, Slot
from akw.runbook.run_state import Progress, Run
from akw.runbook.schemas import Schemas
from akw.workspace import Workspace

_RESULTS = {next_steps.CHECK: ("passed", "warning", "issues"), next_steps.GOAL: ("met", "unmet")}


@dataclass(frozen=True)
class Next:
    run: str
    runbook: str
    status: str
    folder: str
    steps: list[Action]
    error_handling: list[tuple[str, str]]
    """The author's advice, once a step has failed."""


def start(space: Workspace, path: str, given: Mapping[str, str], *, folder: str = "", restart: bool = False) -> Next:
    """The same runbook with the same values in the same folder resumes its unfinished run."""
    space.require_initialised()
    book, _ = check.sound(path)
    parameters, folder = _parameters(book, given), os.path.realpath(folder or space.folder)
    project = project_here(space, register=True)
    space.locations.make(space.locations.runs)
    with run_state.lock(space):
        for run in run_state.every(space):
            if run.is_unfinished and (run.runbook, run.folder, run.parameters) == (book.name, folder, parameters):
                if not restart:
                    changed = " It keeps the runbook as it was then." if run.source_hash != source_hash(book) else ""
                    space.remarks.append(f"Resuming the run {run.id}.{changed} Add --restart to begin again.")
                    return _next(_book_of(space, run)[0], run)
                run.status = run_state.ABANDONED
                run_state.save(space, run)
        run_id, total = os.urandom(4).hex(), len(book.steps)
        run = Run(
            run_id,
            book.name,
            project.id or project.name,
            folder,
            parameters,
            source_hash(book),
            total,
            clock.now(),
        )
        for name, data in {NAME: book.source, **book.files}.items():
            os.makedirs(
                os.path.dirname(target := os.path.join(run_state.folder_of(space, run_id), "source", name)),
                exist_ok=True,
            )
            files.write_atomic(target, data)
            if name in book.files:
                shutil.copymode(os.path.join(book.folder, name), target)
        return _settle(space, _book_of(space, run)[0], run)


def upcoming(space: Workspace, wanted: str | None) -> Next:
    run = run_state.find(space, wanted)
    return _next(_book_of(space, run)[0], run)


def status(space: Workspace, wanted: str | None) -> dict[str, object]:
    run = run_state.find(space, wanted)

    def rows(steps: list[model.Step], prefix: str) -> list[dict[str, object]]:
        found: list[dict[str, object]] = []
        for step in model.in_order(steps):
            key = prefix + step.id
            found += [{"id": key, "ready": key in run.ready} | vars(run.of(key)), *rows(step.body, f"{key}/")]
            if step.check:
                found.append({"id": (own := f"{key}:check"), "ready": own in run.ready} | vars(run.of(own)))
        return found

    return vars(run) | {"finished_steps": run.finished_steps, "steps": rows(_book_of(space, run)[0].steps, "")}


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
    """`status` is done, skipped or failed."""
    run_id, note = run_state.find(space, wanted).id, redact(clean(note)).strip()
    with run_state.lock(space):
        run = run_state.load(space, run_id)
        if not run.is_unfinished:
            raise Refused(f"The run {run.id} is {run.status}.", hint="Start another with `akw runbook start`.")
        book, schemas = _book_of(space, run)
        slot = _slot(book, run, key, is_skip=status == run_state.SKIPPED)
        progress = run.steps.setdefault(slot.key, Progress())
        if result and slot.kind == next_steps.WORK:
            raise Invalid(f"`{slot.key}` is no check, so it takes no --result.", hint="Leave that out.")
        if item is not None:
            _mark_item(book, run, slot, item, status, note)
        elif slot.kind == next_steps.CHECK:
            _mark_check(space, run, slot, status, result, note)
        elif status != run_state.DONE:
            progress.status, progress.note = (
                run_state.NOT_TAKEN if status == run_state.SKIPPED and slot.step.condition else status,
                note,
            )
        elif slot.kind == next_steps.GOAL:
            _end_round(book, schemas, run, slot, _result(slot, result), note)
        else:
            _check_finished(book, schemas, run, slot)
            progress.status, progress.note = run_state.DONE, note
        return _settle(space, book, run)


def abandon_run(space: Workspace, wanted: str | None) -> Next:
    run_id = run_state.find(space, wanted).id
    with run_state.lock(space):
        run = run_state.load(space, run_id)
        run.status, run.ready = run_state.ABANDONED if run.is_unfinished else run.status, []
        run_state.save(space, run)
    return Next(run.id, run.runbook, run.status, run.folder, [], [])


def _parameters(book: Runbook, given: Mapping[str, str]) -> dict[str, str]:
    declared = {each.name: each for each in book.parameters}
    if unknown := next((name for name in given if name not in declared), None):
        listed = f"Its parameters are {', '.join(declared) or 'none'}."
        raise Invalid(
            f"{book.name} has no parameter {clean(unknown)!r}.", hint=yaml_fields.nearest(unknown, declared, listed)
        )
    values = {name: each.default for name, each in declared.items() if each.default is not None} | dict(given)
    if missing := [name for name, each in declared.items() if each.required and name not in values]:
        raise Invalid(f"{book.name} needs a value for {', '.join(missing)}.", hint=f"Add --param {missing[0]}=VALUE.")
    for name, value in values.items():
        if not _is_of_type(value, declared[name].type):
            raise Invalid(
                f"The parameter {name} must be a {declared[name].type}, not {clean(value)!r}.", hint="Correct it."
            )
        if redact(clean(value)) != value:
            raise Invalid(
                f"The value of {name} looks like a secret or holds control characters, and a run's values are stored.",
                hint="Keep a secret in an environment variable that the step reads.",
            )
    for step in model.walk(book.steps):
        placeholders.filled_command(step.command, values)
    return values


def _is_of_type(value: str, kind: str) -> bool:
    try:
        return (
            value in ("true", "false")
            if kind == "boolean"
            else kind == "string" or math.isfinite((int if kind == "integer" else float)(value))
        )
    except (ValueError, OverflowError):
        return False


def _book_of(space: Workspace, run: Run) -> tuple[Runbook, Schemas]:
    return check.sound(os.path.join(run_state.folder_of(space, run.id), "source"))


def _slot(book: Runbook, run: Run, key: str, *, is_skip: bool) -> Slot:
    """A step in a loop may be named alone. A running loop can be skipped as a whole."""
    ready = list(next_steps.slots(run, book.steps))
    loops = [Slot(name, step, next_steps.WORK) for name, step in next_steps.loops(book.steps, "").items() if is_skip]
    every = ready + [loop for loop in loops if any(slot.key.startswith(f"{loop.key}/") for slot in ready)]
    matching = [slot for slot in every if slot.key == key] or [slot for slot in every if slot.key.endswith(f"/{key}")]
    if len(matching) == 1:
        return matching[0]
    hint = f"Ready now: {', '.join(slot.key for slot in ready)}."
    if run.of(key).status in run_state.FINISHED:
        raise Refused(f"`{clean(key)}` is {run.of(key).status} already.", hint=hint)
    if any(step.id == key.rpartition("/")[2].removesuffix(":check") for step in model.walk(book.steps)):
        raise Refused(f"`{clean(key)}` is not ready.", hint=hint)
    raise NotFound(f"{book.name} has no step `{clean(key)}`.", hint=hint)


def _mark_item(book: Runbook, run: Run, slot: Slot, item: str, status: str, note: str) -> None:
    step, progress = slot.step, run.steps[slot.key]
    if slot.kind != next_steps.WORK or not (step.fan_out or step.checkpoint):
        raise Invalid(f"`{slot.key}` has no items.", hint="Leave out --item.")
    listed = next_steps.items(book, run, step)
    if listed is not None and item not in listed:
        raise NotFound(
            f"`{slot.key}` has no item {clean(item)!r}.", hint="`akw runbook next` shows those that are left."
        )
    progress.items[item] = status
    has_failed = run_state.FAILED in progress.items.values()
    progress.status, progress.note = (
        (run_state.FAILED, note or progress.note) if has_failed else (run_state.PENDING, "")
    )
    if listed is not None and not step.outputs and all(progress.items.get(key) in run_state.FINISHED for key in listed):
        progress.status = run_state.DONE


def _mark_check(space: Workspace, run: Run, slot: Slot, status: str, result: str, note: str) -> None:
    """A blocking check that does not pass sends its step back."""
    is_blocking, own = slot.step.check and slot.step.check.blocking, slot.key.removesuffix(":check")
    if status == run_state.SKIPPED and is_blocking:
        space.actor.require_curator("skip a blocking check")
    outcome = "" if status == run_state.SKIPPED else "issues" if status == run_state.FAILED else _result(slot, result)
    if is_blocking and outcome in ("warning", "issues"):
        _reset(run, own)
        run.steps[own] = Progress(note=f"Its quality check found: {note or outcome}")
        run.steps[slot.key] = Progress(outcome=outcome, note=note)
    else:
        run.steps[slot.key] = Progress(run_state.DONE if outcome else run_state.SKIPPED, note, outcome=outcome)


def _end_round(book: Runbook, schemas: Schemas, run: Run, slot: Slot, result: str, note: str) -> None:
    progress = run.steps[slot.key]
    progress.rounds.append(note or f"The goal was {result}.")
    progress.status, progress.note = run_state.PENDING, ""
    if result == "met" or len(progress.rounds) >= slot.step.max_iterations:
        _check_finished(book, schemas, run, slot)
        progress.status, progress.outcome = run_state.DONE, "goal_met" if result == "met" else "max_iterations_reached"
    else:
        _reset(run, slot.key)


def _reset(run: Run, key: str) -> None:
    run.steps = {name: each for name, each in run.steps.items() if not name.startswith(f"{key}/")}


def _result(slot: Slot, result: str) -> str:
    if result not in (allowed := _RESULTS[slot.kind]):
        raise Invalid(f"`{slot.key}` needs its verdict.", hint=f"Add --result with one of {', '.join(allowed)}.")
    return result


def _check_finished(book: Runbook, schemas: Schemas, run: Run, slot: Slot) -> None:
    done = run.of(slot.key).items
    if left := [key for key in next_steps.items(book, run, slot.step) or () if done.get(key) not in run_state.FINISHED]:
        raise Refused(
            f"`{slot.key}` has {count(len(left), 'item')} left, first {clean(left[0])!r}.",
            hint="Mark each with --item.",
        )
    for port in slot.step.outputs:
        if not os.path.exists(path := next_steps.file_of(book, run, port)):
            raise Invalid(f"`{slot.key}` must write {path}, which does not exist.", hint="Write it, then try again.")
        if port.schema and (found := schemas.violations(port.schema, next_steps.read_json(path))):
            listed = "".join(f"\n  {redact(each)}" for each in found[:20])
            raise Invalid(f"{port.file} does not meet {port.schema}:{listed}", hint="Correct it, then try again.")


def _settle(space: Workspace, book: Runbook, run: Run) -> Next:
    """The state is saved only if the next steps can be worked out from it, so bad items are refused at once."""
    run.ready = [slot.key for slot in next_steps.slots(run, book.steps)]
    has_failed = any(run.of(key).status == run_state.FAILED for key in run.ready)
    run.status = run_state.FAILED if has_failed else run_state.RUNNING if run.ready else run_state.COMPLETED
    upcoming = _next(book, run)
    run_state.save(space, run)
    return upcoming


def _next(book: Runbook, run: Run) -> Next:
    advice = book.error_handling if run.status == run_state.FAILED else []
    return Next(run.id, run.runbook, run.status, run.folder, next_steps.actions(book, run), advice)
