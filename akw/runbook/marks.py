"""How a run changes when a step, an item, a quality check or a loop's round is marked done, skipped or failed."""

import os
from dataclasses import dataclass

from akw.base.errors import Invalid, NotFound, Refused
from akw.base.text import clean, count
from akw.redaction.redact import redact
from akw.runbook import model, run_state, slots, step_files
from akw.runbook.model import Runbook
from akw.runbook.run_state import Progress, Run
from akw.runbook.schemas import Schemas
from akw.runbook.slots import Slot
from akw.vault.guard import Actor

_RESULTS = {slots.CHECK: ("passed", "warning", "issues"), slots.GOAL: ("met", "unmet")}
_MAX_VIOLATIONS_LISTED = 20


@dataclass(frozen=True)
class Mark:
    """What an agent reports of one slot."""

    key: str
    status: str
    """done, skipped or failed."""
    item: str | None
    """The one item that it is about, or None for the whole step."""
    result: str
    """The verdict of a quality check, or on a loop's goal."""
    note: str


def apply(book: Runbook, schemas: Schemas, run: Run, mark: Mark, actor: Actor) -> None:
    """Change a run's progress by one mark, without saving it. Raises if the mark is not allowed now."""
    slot = _find_slot(book, run, mark)
    progress = run.steps.setdefault(slot.key, Progress())
    if mark.result and slot.kind == slots.WORK:
        raise Invalid(f"`{slot.key}` is no check, so it takes no --result.", hint="Leave that out.")

    if mark.item is not None:
        _mark_item(book, run, slot, mark.item, mark)
    elif slot.kind == slots.CHECK:
        _mark_check(run, slot, mark, actor)
    elif mark.status != run_state.DONE:
        is_branch_not_taken = mark.status == run_state.SKIPPED and slot.step.condition
        progress.status = run_state.NOT_TAKEN if is_branch_not_taken else mark.status
        progress.note = mark.note
    elif slot.kind == slots.GOAL:
        _end_round(book, schemas, run, slot, mark)
    else:
        _check_finished(book, schemas, run, slot)
        progress.status = run_state.DONE
        progress.note = mark.note


def _find_slot(book: Runbook, run: Run, mark: Mark) -> Slot:
    """The slot that a mark is for. A step in a loop may be named alone, and a running loop may be skipped whole."""
    key = mark.key
    ready = list(slots.ready(run, book.steps))
    markable = list(ready)
    if mark.status == run_state.SKIPPED:
        for loop_key, loop in slots.loops(book.steps).items():
            if any(slot.key.startswith(f"{loop_key}/") for slot in ready):
                markable.append(Slot(loop_key, loop, slots.WORK))
    matching = [slot for slot in markable if slot.key == key]
    if not matching:
        matching = [slot for slot in markable if slot.key.endswith(f"/{key}")]
    if len(matching) == 1:
        return matching[0]

    hint = f"Ready now: {', '.join(slot.key for slot in ready)}."
    if run.of(key).is_finished:
        raise Refused(f"`{clean(key)}` is {run.of(key).status} already.", hint=hint)
    step_id = key.rpartition("/")[2].removesuffix(slots.CHECK_SUFFIX)
    if any(step.id == step_id for step in model.walk(book.steps)):
        raise Refused(f"`{clean(key)}` is not ready.", hint=hint)
    raise NotFound(f"{book.name} has no step `{clean(key)}`.", hint=hint)


def _mark_item(book: Runbook, run: Run, slot: Slot, item: str, mark: Mark) -> None:
    """Mark one item. A step with no outputs to merge is done once its last item is finished."""
    if slot.kind != slots.WORK or not slot.step.tracks_items:
        raise Invalid(f"`{slot.key}` has no items.", hint="Leave out --item.")
    items = step_files.fan_out_items(book, run, slot.step)
    if items is not None and item not in items:
        hint = "`akw runbook next` shows those that are left."
        raise NotFound(f"`{slot.key}` has no item {clean(item)!r}.", hint=hint)

    progress = run.steps[slot.key]
    progress.items[item] = mark.status
    if run_state.FAILED in progress.items.values():
        progress.status = run_state.FAILED
        progress.note = mark.note or progress.note
    else:
        progress.status = run_state.PENDING
        progress.note = ""
    if items is not None and not slot.step.outputs and all(map(progress.has_finished, items)):
        progress.status = run_state.DONE


def _mark_check(run: Run, slot: Slot, mark: Mark, actor: Actor) -> None:
    """Mark a quality check. A blocking one that does not pass sends its step back."""
    is_blocking = slot.step.has_blocking_check
    if mark.status == run_state.SKIPPED:
        if is_blocking:
            actor.require_curator("skip a blocking check")
        run.steps[slot.key] = Progress(run_state.SKIPPED, mark.note)
        return

    outcome = "issues" if mark.status == run_state.FAILED else _verdict(slot, mark)
    if is_blocking and outcome != "passed":
        step_key = slot.key.removesuffix(slots.CHECK_SUFFIX)
        _reset_body(run, step_key)
        run.steps[step_key] = Progress(note=f"Its quality check found: {mark.note or outcome}")
        run.steps[slot.key] = Progress(note=mark.note, outcome=outcome)
    else:
        run.steps[slot.key] = Progress(run_state.DONE, mark.note, outcome=outcome)


def _end_round(book: Runbook, schemas: Schemas, run: Run, slot: Slot, mark: Mark) -> None:
    """End a loop's round. Another begins, unless the goal is met or the rounds have run out."""
    verdict = _verdict(slot, mark)
    progress = run.steps[slot.key]
    progress.rounds.append(mark.note or f"The goal was {verdict}.")
    progress.note = ""
    if verdict == "met" or len(progress.rounds) >= slot.step.max_iterations:
        _check_finished(book, schemas, run, slot)
        progress.status = run_state.DONE
        progress.outcome = "goal_met" if verdict == "met" else "max_iterations_reached"
    else:
        progress.status = run_state.PENDING
        _reset_body(run, slot.key)


def _reset_body(run: Run, loop_key: str) -> None:
    """Forget the progress of the steps inside a loop, so that they are done again."""
    run.steps = {key: progress for key, progress in run.steps.items() if not key.startswith(f"{loop_key}/")}


def _verdict(slot: Slot, mark: Mark) -> str:
    allowed = _RESULTS[slot.kind]
    if mark.result not in allowed:
        raise Invalid(f"`{slot.key}` needs its verdict.", hint=f"Add --result with one of {', '.join(allowed)}.")
    return mark.result


def _check_finished(book: Runbook, schemas: Schemas, run: Run, slot: Slot) -> None:
    """Raise unless every item of a step is finished, and every output exists and meets its schema."""
    progress = run.of(slot.key)
    items = step_files.fan_out_items(book, run, slot.step) or {}
    if left := [key for key in items if not progress.has_finished(key)]:
        message = f"`{slot.key}` has {count(len(left), 'item')} left, first {clean(left[0])!r}."
        raise Refused(message, hint="Mark each with --item.")

    for port in slot.step.outputs:
        path = step_files.path_of(book, run, port)
        if not os.path.exists(path):
            raise Invalid(f"`{slot.key}` must write {path}, which does not exist.", hint="Write it, then try again.")
        if not port.schema:
            continue
        if violations := schemas.violations(port.schema, step_files.read_json(path)):
            listed = "".join(f"\n  {redact(each)}" for each in violations[:_MAX_VIOLATIONS_LISTED])
            raise Invalid(f"{port.file} does not meet {port.schema}:{listed}", hint="Correct it, then try again.")
