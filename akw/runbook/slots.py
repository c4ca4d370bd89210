"""Which parts of a run are ready. Each is a *slot*: a step's work, its quality check, or a loop's goal."""

from collections.abc import Iterator
from dataclasses import dataclass

from akw.runbook import model, run_state
from akw.runbook.model import Step
from akw.runbook.run_state import Progress, Run

WORK = "work"
CHECK = "check"
GOAL = "goal"

CHECK_SUFFIX = ":check"
"""What is added to a step's key to make the key of its quality check."""


@dataclass(frozen=True)
class Slot:
    """Something that can be marked now. Its key is `step`, `loop/step` or `step:check`."""

    key: str
    step: Step
    kind: str

    @property
    def loop_key(self) -> str:
        """The key of the loop whose round this belongs to, or ""."""
        return self.key if self.kind == GOAL else self.key.rpartition("/")[0]


def ready(run: Run, steps: list[Step], prefix: str = "") -> Iterator[Slot]:
    """The slots that can be marked now, in order.

    This also changes the run: when a branch is not taken, neither is any step that depends only on it.
    """
    by_id = {step.id: step for step in steps}
    for step in model.in_order(steps):
        key = prefix + step.id
        progress = run.of(key)
        if progress.is_finished:
            if step.check and progress.status == run_state.DONE and not run.of(key + CHECK_SUFFIX).is_finished:
                yield Slot(key + CHECK_SUFFIX, step, CHECK)
        elif step.depends_on and all(run.of(prefix + each).status == run_state.NOT_TAKEN for each in step.depends_on):
            run.steps[key] = Progress(run_state.NOT_TAKEN)
        elif all(_lets_others_start(run, prefix + each, by_id[each]) for each in step.depends_on):
            if not step.body:
                yield Slot(key, step, WORK)
            elif in_round := list(ready(run, step.body, f"{key}/")):
                yield from in_round
            else:
                yield Slot(key, step, GOAL)


def loops(steps: list[Step], prefix: str = "") -> dict[str, Step]:
    """Every loop among these steps and inside them, by its key."""
    found = {}
    for step in steps:
        if step.body:
            key = prefix + step.id
            found[key] = step
            found |= loops(step.body, f"{key}/")
    return found


def _lets_others_start(run: Run, key: str, step: Step) -> bool:
    """Whether a step no longer holds up those that depend on it. With a blocking check, that must be over too."""
    if step.has_blocking_check and run.of(key).status == run_state.DONE:
        return run.of(key + CHECK_SUFFIX).is_finished
    return run.of(key).is_finished
