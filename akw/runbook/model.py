"""A runbook as it was read, and the order of its steps."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base import graph

INLINE, AGENT, SCRIPT, LOOP = "inline", "agent", "script", "loop"
ERROR, WARNING = "error", "warning"


@dataclass(frozen=True, order=True)
class Fault:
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
    max_instances: int
    item_key: str


@dataclass
class QualityCheck:
    blocking: bool
    review_prompt: str
    rules: list[str]
    output_file: str


@dataclass
class Step:
    id: str
    type: str
    lines: dict[str, int]
    """Of each key, and under "" of the step itself."""
    depends_on: list[str] = field(default_factory=list)
    description: str = ""
    prompt: str = ""
    """Its own, or that in its `prompt_file`."""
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

    def line(self, key: str = "") -> int:
        return self.lines.get(key, self.lines[""])


@dataclass
class Runbook:
    path: str
    folder: str
    name: str = ""
    description: str = ""
    parameters: list[Parameter] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    error_handling: list[tuple[str, str]] = field(default_factory=list)
    source: bytes = b""
    files: dict[str, bytes] = field(default_factory=dict)
    """The prompts, schemas and scripts that it names, by their paths in its folder."""
    faults: list[Fault] = field(default_factory=list)

    @property
    def errors(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.severity == ERROR]

    def fault(self, line: int, message: str, suggestion: str, *, file: str = "", severity: str = ERROR) -> None:
        self.faults.append(Fault(file or self.path, line, severity, message, suggestion))


def walk(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from walk(step.body)


def dependencies(steps: list[Step]) -> dict[str, list[str]]:
    return {step.id: step.depends_on for step in steps}


def in_order(steps: list[Step]) -> list[Step]:
    by_id = {step.id: step for step in steps}
    return [by_id[each] for level in graph.levels(dependencies(steps)) for each in level]


def branches(steps: list[Step]) -> dict[str, list[Step]]:
    """By step, its dependents where there are several and each has a condition."""
    dependents = defaultdict(list)
    for step in steps:
        for needed in step.depends_on:
            dependents[needed].append(step)
    return {key: each for key, each in dependents.items() if len(each) > 1 and all(step.condition for step in each)}


def parallel_groups(steps: list[Step]) -> list[list[Step]]:
    """Steps that wait for the same ones, and run whatever happens."""
    groups = defaultdict(list)
    for step in steps:
        if step.depends_on and not step.condition:
            groups[frozenset(step.depends_on)].append(step)
    return [group for group in groups.values() if len(group) > 1]
