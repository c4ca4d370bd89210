"""What the agent must do for each part of a run that is ready."""

import json
import os
import shlex
from dataclasses import dataclass, field
from typing import Any

from akw.runbook import files, model, parameters, placeholders, run_state, slots, step_files
from akw.runbook.model import FanOut, Port, QualityCheck, Runbook, Step
from akw.runbook.run_state import Run
from akw.runbook.slots import Slot


@dataclass
class Action:
    """One thing for the agent to do now, with its placeholders filled in."""

    id: str
    type: str
    """inline, agent or script; or quality_check or goal_check, each of which is for a separate sub-agent."""
    then: str
    """The command that reports it as done."""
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


def actions(book: Runbook, run: Run) -> list[Action]:
    """What to do next in a run, in order. A step that fans out has an action for each item that may start."""
    if not run.is_unfinished:
        return []
    builder = _Builder(book, run)
    return [action for slot in slots.ready(run, book.steps) for action in builder.actions_for(slot)]


class _Builder:
    """Makes the actions of one run."""

    def __init__(self, book: Runbook, run: Run) -> None:
        self._book = book
        self._run = run
        self._values = parameters.of_run(book, run)
        self._loops = slots.loops(book.steps)

    def actions_for(self, slot: Slot) -> list[Action]:
        if slot.kind == slots.CHECK and slot.step.check:
            found = [self._quality_check(slot, slot.step.check)]
        elif slot.kind == slots.GOAL:
            found = [self._goal_check(slot)]
        else:
            found = self._work(slot)
        if slot.loop_key:
            for action in found:
                self._add_round(action, slot.loop_key)
        return found

    def _quality_check(self, slot: Slot, check: QualityCheck) -> Action:
        lines = [f"Review the work of `{slot.step.id}`.", check.review_prompt]
        lines += [f"- {rule}" for rule in check.rules]
        return Action(
            id=slot.key,
            type="quality_check",
            then=f"{self._done_command(slot)} --result passed|warning|issues --note FINDINGS",
            description="blocking" if check.blocking else "non-blocking",
            prompt=self._filled("\n".join(lines)),
            inputs=self._outputs(slot.step),
        )

    def _goal_check(self, slot: Slot) -> Action:
        return Action(
            id=slot.key,
            type="goal_check",
            then=f"{self._done_command(slot)} --result met|unmet --note SUMMARY",
            description=f"at most {slot.step.max_iterations} rounds",
            prompt=f"Judge from this round's results whether the goal is met: {self._filled(slot.step.goal)}",
            inputs=self._outputs(slot.step),
        )

    def _work(self, slot: Slot) -> list[Action]:
        """An action for each item that may start, or else one for the whole step."""
        step = slot.step
        progress = self._run.of(slot.key)
        items = step_files.fan_out_items(self._book, self._run, step)
        if step.fan_out and items:
            left = {key: item for key, item in items.items() if not progress.has_finished(key)}
            if left:
                starting = list(left)[: step.fan_out.max_instances]
                return [self._work_on_item(slot, step.fan_out, key, left) for key in starting]

        action = self._bare_work(slot)
        action.items_done = [key for key, status in progress.items.items() if status in run_state.FINISHED]
        if items is None:
            self._add_instructions(action, step, self._values)
        else:
            action.prompt = "Every item is done. Merge their results into this step's outputs."
        return [action]

    def _work_on_item(self, slot: Slot, fan_out: FanOut, key: str, left: dict[str, Any]) -> Action:
        item = left[key]
        action = self._bare_work(slot)
        action.item = item
        action.item_key = key
        action.items_left = len(left)
        action.then += f" --item={shlex.quote(key)}"
        item_values = {fan_out.item_key: key, "item": json.dumps(item) if isinstance(item, dict) else key}
        self._add_instructions(action, slot.step, self._values | item_values)
        return action

    def _bare_work(self, slot: Slot) -> Action:
        """The action for a step's work, as yet without its prompt or command."""
        step = slot.step
        return Action(
            id=slot.key,
            type=step.type,
            then=self._done_command(slot),
            description=step.description,
            condition=self._filled(step.condition) or None,
            inputs=[self._port(port) for port in step.inputs],
            outputs=self._outputs(step),
            retry=self._run.of(slot.key).note or None,
        )

    def _add_instructions(self, action: Action, step: Step, values: dict[str, str]) -> None:
        if step.command:
            action.command = placeholders.filled_command(self._with_script_paths(step.command), values)
        else:
            in_words = {name: value or "(not given)" for name, value in values.items()}
            action.prompt = placeholders.filled(step.prompt, in_words)

    def _add_round(self, action: Action, loop_key: str) -> None:
        """Say which round of a loop an action is in. Until the loop has begun, the action carries its condition."""
        earlier = self._run.of(loop_key).rounds
        action.round = len(earlier) + 1
        action.earlier_rounds = earlier
        condition = self._loops[loop_key].condition
        if condition and not earlier and not any(key.startswith(f"{loop_key}/") for key in self._run.steps):
            action.condition = f"{self._filled(condition)} (if not, skip {loop_key})"

    def _with_script_paths(self, command: str) -> str:
        """Point a command at the run's own copy of each of the runbook's scripts, unless the working folder has it."""
        for match in reversed(files.scripts_in(command)):
            name = files.normal_path(match[1])
            if name in self._book.files and not os.path.exists(os.path.join(self._run.folder, name)):
                # The path goes in by way of a placeholder, so that it is quoted for where it stands.
                marked = command[: match.start()] + "{akw-script}" + command[match.end() :]
                command = placeholders.filled_command(marked, {"akw-script": os.path.join(self._book.folder, name)})
        return command

    def _outputs(self, step: Step) -> list[dict[str, str]]:
        """The outputs of a step, and of the steps in its body."""
        return [self._port(port) for each in model.walk([step]) for port in each.outputs]

    def _port(self, port: Port) -> dict[str, str]:
        schema = os.path.join(self._book.folder, port.schema) if port.schema else ""
        return {"file": step_files.path_of(self._book, self._run, port), "schema": schema}

    def _done_command(self, slot: Slot) -> str:
        return f"akw runbook done {slot.key} --run {self._run.id}"

    def _filled(self, text: str) -> str:
        return placeholders.filled(text, self._values)
