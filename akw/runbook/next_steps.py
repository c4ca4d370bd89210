"""Which steps of a run are ready, and what the agent must do for each."""

import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from akw.base import files, json_files
from akw.base.errors import Invalid
from akw.runbook import model, placeholders, run_state
from akw.runbook.files import normal, scripts_in
from akw.runbook.model import Runbook, Step
from akw.runbook.run_state import Run

WORK, CHECK, GOAL = "work", "check", "goal"


@dataclass(frozen=True)
class Slot:
    """Something that can be marked now."""

    key: str
    step: Step
    kind: str


@dataclass
class Action:
    id: str
    type: str
    """inline, agent or script; or quality_check or goal_check, each for a separate sub-agent."""
    then: str
    """The command that reports it."""
    description: str = ""
    condition: str | None = None
    prompt: str | None = None
    command: str | None = None
    inputs: list[dict[str, str]] = field(default_factory=list)
    outputs: list[dict[str, str]] = field(default_factory=list)
    item: Any = None
    item_key: str | None = None
    items_left: int | None = None
    items_done: list[str] = field(default_factory=list)
    round: int | None = None
    earlier_rounds: list[str] = field(default_factory=list)
    retry: str | None = None
    """Why the last attempt failed, or was sent back."""


def slots(run: Run, steps: list[Step], prefix: str = "") -> Iterator[Slot]:
    """In order. A step that follows only from branches not taken is marked so on the way."""
    by_id = {step.id: step for step in steps}
    for step in model.in_order(steps):
        key = prefix + step.id
        if run.of(key).status in run_state.FINISHED:
            if (
                step.check
                and run.of(key).status == run_state.DONE
                and run.of(f"{key}:check").status not in run_state.FINISHED
            ):
                yield Slot(f"{key}:check", step, CHECK)
        elif step.depends_on and all(run.of(prefix + each).status == run_state.NOT_TAKEN for each in step.depends_on):
            run.steps[key] = run_state.Progress(run_state.NOT_TAKEN)
        elif all(_is_past(run, prefix + each, by_id[each]) for each in step.depends_on):
            inner = list(slots(run, step.body, f"{key}/"))
            yield from inner or [Slot(key, step, GOAL if step.body else WORK)]


def _is_past(run: Run, key: str, step: Step) -> bool:
    is_held = step.check and step.check.blocking and run.of(key).status == run_state.DONE
    return run.of(f"{key}:check" if is_held else key).status in run_state.FINISHED


def values(book: Runbook, run: Run) -> dict[str, str]:
    return {each.name: run.parameters.get(each.name, "") for each in book.parameters}


def file_of(book: Runbook, run: Run, port: model.Port) -> str:
    return os.path.join(run.folder, placeholders.filled(port.file, values(book, run)))


def read_json(path: str) -> Any:
    if not os.path.isfile(path):
        raise Invalid(f"{path} does not exist.", hint="Write it first.")
    try:
        return json_files.loads_strictly(files.read_text(path))
    except ValueError as error:
        raise Invalid(f"{path} is not valid JSON: {error}.", hint="Correct it.") from None


def items(book: Runbook, run: Run, step: Step) -> dict[str, Any] | None:
    """By key: the first input's array, or the first in its object that has the key. None if they are not known."""
    if not step.fan_out or not step.inputs:
        return None
    data, name = read_json(path := file_of(book, run, step.inputs[0])), step.fan_out.item_key
    parts = {f"$.{key}": value for key, value in data.items()} if isinstance(data, dict) else {"$": data}
    arrays = {at: part for at, part in parts.items() if isinstance(part, list)}
    if not arrays:
        raise Invalid(f"{path} holds no array for `{step.id}` to fan out over.", hint="Correct the file.")
    at = next(
        (at for at, each in arrays.items() if each and isinstance(each[0], dict) and name in each[0]),
        next(iter(arrays)),
    )
    found: dict[str, Any] = {}
    for number, item in enumerate(arrays[at]):
        key = item.get(name) if isinstance(item, dict) else item
        if not isinstance(key, str | int | float) or str(key) in found:
            raise Invalid(f"{path}: {at}[{number}] has no `{name}` of its own.", hint="Give each item a different one.")
        found[str(key)] = item
    return found


def actions(book: Runbook, run: Run) -> list[Action]:
    by_key = loops(book.steps, "")
    found = []
    for slot in slots(run, book.steps) if run.is_unfinished else ():
        loop = slot.key if slot.kind == GOAL else slot.key.rpartition("/")[0]
        for action in _actions(book, run, slot):
            if loop:
                action.round, action.earlier_rounds = len(run.of(loop).rounds) + 1, run.of(loop).rounds
                if (
                    by_key[loop].condition
                    and action.round == 1
                    and not any(key.startswith(f"{loop}/") for key in run.steps)
                ):
                    action.condition = (
                        f"{placeholders.filled(by_key[loop].condition, values(book, run))} (if not, skip {loop})"
                    )
            found.append(action)
    return found


def loops(steps: list[Step], prefix: str) -> dict[str, Step]:
    found = {prefix + step.id: step for step in steps if step.body}
    return found | {key: inner for step in steps for key, inner in loops(step.body, f"{prefix}{step.id}/").items()}


def _actions(book: Runbook, run: Run, slot: Slot) -> Iterator[Action]:
    step, given, progress = slot.step, values(book, run), run.of(slot.key)
    done = f"akw runbook done {slot.key} --run {run.id}"
    outputs = [_port(book, run, port) for each in model.walk([step]) for port in each.outputs]
    if slot.kind == CHECK and step.check:
        asked = "\n".join(
            [f"Review the work of `{step.id}`.", step.check.review_prompt, *(f"- {x}" for x in step.check.rules)]
        )
        then = f"{done} --result passed|warning|issues --note FINDINGS"
        kind = "blocking" if step.check.blocking else "non-blocking"
        yield Action(slot.key, "quality_check", then, kind, prompt=placeholders.filled(asked, given), inputs=outputs)
        return
    if slot.kind == GOAL:
        asked = f"Judge from this round's results whether the goal is met: {placeholders.filled(step.goal, given)}"
        then = f"{done} --result met|unmet --note SUMMARY"
        yield Action(
            slot.key, "goal_check", then, f"at most {step.max_iterations} rounds", prompt=asked, inputs=outputs
        )
        return
    listed = items(book, run, step)
    left = {key: item for key, item in (listed or {}).items() if progress.items.get(key) not in run_state.FINISHED}
    for key in list(left)[: step.fan_out.max_instances] if step.fan_out and left else [None]:
        action = Action(slot.key, step.type, done, step.description, outputs=outputs, retry=progress.note or None)
        action.condition = placeholders.filled(step.condition, given) or None
        action.inputs = [_port(book, run, port) for port in step.inputs]
        action.items_done = (
            [key for key, status in progress.items.items() if status in run_state.FINISHED] if key is None else []
        )
        own = given
        if step.fan_out and key is not None:
            own = given | {
                step.fan_out.item_key: key,
                "item": json.dumps(left[key]) if isinstance(left[key], dict) else key,
            }
            action.item, action.item_key, action.items_left = left[key], key, len(left)
            action.then += f" --item={shlex.quote(key)}"
        if listed is not None and not left:
            action.prompt = "Every item is done. Merge their results into this step's outputs."
        elif step.command:
            action.command = placeholders.filled_command(_with_scripts(book, run, step.command), own)
        else:
            action.prompt = placeholders.filled(
                step.prompt, {key: value or "(not given)" for key, value in own.items()}
            )
        yield action


def _port(book: Runbook, run: Run, port: model.Port) -> dict[str, str]:
    return {"file": file_of(book, run, port), "schema": port.schema and os.path.join(book.folder, port.schema)}


def _with_scripts(book: Runbook, run: Run, command: str) -> str:
    """A script that came with the runbook is named in the run's own copy, unless the working folder has it."""
    for match in reversed(scripts_in(command)):
        if (name := normal(match[1])) in book.files and not os.path.exists(os.path.join(run.folder, name)):
            marked = f"{command[: match.start()]}{{akw-script}}{command[match.end() :]}"
            command = placeholders.filled_command(marked, {"akw-script": os.path.join(book.folder, name)})
    return command
