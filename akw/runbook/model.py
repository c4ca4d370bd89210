"""A runbook as it was read, and the order of its steps."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base import graph

INLINE = "inline"
AGENT = "agent"
SCRIPT = "script"
LOOP = "loop"

ERROR = "error"
WARNING = "warning"


@dataclass(frozen=True, order=True)
class Fault:
    """Something that is wrong in a runbook, or in a file that it names."""

    file: str
    line: int
    severity: str
    message: str
    suggestion: str


@dataclass
class Parameter:
    name: str
    type: str
    required: bool
    description: str
    default: str | None


@dataclass
class Port:
    """An input or an output. Checking fills in what an input leaves to its producer."""

    file: str
    schema: str
    from_step: str
    line: int


@dataclass
class FanOut:
    """How a step is repeated for each item of its first input. A runbook writes this as `parallel`."""

    max_instances: int
    item_key: str


@dataclass
class QualityCheck:
    """A review of a step's work by a separate agent. Later steps wait for a blocking one to pass."""

    blocking: bool
    review_prompt: str
    rules: list[str]
    output_file: str


@dataclass
class Step:
    id: str
    type: str
    lines: dict[str, int]
    """The line of each of its keys, and under "" the line of the step itself."""
    depends_on: list[str] = field(default_factory=list)
    description: str = ""
    prompt: str = ""
    """The text of its `prompt`, or of its `prompt_file`."""
    prompt_file: str = ""
    command: str = ""
    inputs: list[Port] = field(default_factory=list)
    outputs: list[Port] = field(default_factory=list)
    condition: str = ""
    fan_out: FanOut | None = None
    checkpoint: str = ""
    check: QualityCheck | None = None
    goal: str = ""
    max_iterations: int = 10
    body: list["Step"] = field(default_factory=list)

    @property
    def has_blocking_check(self) -> bool:
        return self.check is not None and self.check.blocking

    @property
    def tracks_items(self) -> bool:
        """Whether the step's work is recorded item by item."""
        return bool(self.fan_out or self.checkpoint)

    def line(self, key: str = "") -> int:
        """The line of one of the step's keys, or else of the step."""
        return self.lines.get(key, self.lines[""])


@dataclass
class Runbook:
    """As much of a runbook as could be read, with its faults. It is *sound* if none of them is an error."""

    path: str
    folder: str
    name: str = ""
    description: str = ""
    parameters: list[Parameter] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    error_handling: list[tuple[str, str]] = field(default_factory=list)
    """Each scenario, and what to do in it."""
    source: bytes = b""
    files: dict[str, bytes] = field(default_factory=dict)
    """The prompts, schemas and scripts that it names, by their paths in its folder."""
    faults: list[Fault] = field(default_factory=list)

    @property
    def errors(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.severity == ERROR]

    def fault(self, line: int, message: str, suggestion: str, *, file: str = "", severity: str = ERROR) -> None:
        """Record a fault. It is in the runbook's own file unless `file` names another."""
        self.faults.append(Fault(file or self.path, line, severity, message, suggestion))


def walk(steps: list[Step]) -> Iterator[Step]:
    """These steps, each followed by all the steps in its body."""
    for step in steps:
        yield step
        yield from walk(step.body)


def in_order(steps: list[Step]) -> list[Step]:
    """The steps, each after those that it depends on."""
    by_id = {step.id: step for step in steps}
    levels = graph.levels({step.id: step.depends_on for step in steps})
    return [by_id[step_id] for level in levels for step_id in level]


def branches(steps: list[Step]) -> dict[str, list[Step]]:
    """The choices that follow a step, by its id. A step branches if several depend on it and each has a condition."""
    dependents = defaultdict(list)
    for step in steps:
        for needed in step.depends_on:
            dependents[needed].append(step)
    return {
        step_id: following
        for step_id, following in dependents.items()
        if len(following) > 1 and all(step.condition for step in following)
    }


def parallel_groups(steps: list[Step]) -> list[list[Step]]:
    """The groups of steps that can run side by side: they wait for the same steps, and have no condition."""
    groups = defaultdict(list)
    for step in steps:
        if step.depends_on and not step.condition:
            groups[frozenset(step.depends_on)].append(step)
    return [group for group in groups.values() if len(group) > 1]
