"""What connecting or disconnecting a host changed, and noting a step that failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from akw import hosts
from akw.base.errors import AkwError, Unavailable


@dataclass
class Outcome:
    """What connecting or disconnecting one profile of a host changed, or why it failed."""

    host: str
    file: str
    changes: list[str] = field(default_factory=list)
    backup: str | None = None
    next_step: str | None = None
    error: str | None = None
    profile: str = ""
    """The folder of the profile, or "" for the host's default one."""

    @property
    def label(self) -> str:
        """What to call the host, or this profile of it."""
        label = hosts.named(self.host).label
        return f"{label} in {self.profile}" if self.profile else label

    @property
    def labelled_step(self) -> str:
        """The next step after the label, unless it opens by naming the host, as in `Start Codex`."""
        step = self.next_step or ""
        return step if step.startswith(f"Start {self.label} ") else f"{self.label}: {step}"


@contextmanager
def errors_noted_in(outcome: Outcome) -> Iterator[None]:
    """Note a failure. What earlier steps changed, and what they ask of the person, still stands."""
    try:
        yield
    except AkwError as error:
        outcome.error = error.message
        outcome.next_step = "\n".join(filter(None, [error.hint, outcome.next_step]))


@contextmanager
def step(outcome: Outcome, path: str) -> Iterator[None]:
    """Change one file. If that fails, the error names it, and none of this step's changes is reported as made."""
    made_before = len(outcome.changes)
    try:
        with writing(path):
            yield
    except AkwError:
        del outcome.changes[made_before:]
        raise


@contextmanager
def writing(path: str) -> Iterator[None]:
    """Name this file in a system error, which by itself may name only a scratch file."""
    try:
        yield
    except OSError as error:
        hint = "Check its permissions, then run the command again."
        raise Unavailable(f"{path} could not be changed: {error.strerror}.", hint=hint) from error
