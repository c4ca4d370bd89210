"""A request to a model and its reply, in one form for every service."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from akw.base.text import estimate_tokens

# Why a reply stopped.
ENDED = "ended"
TRUNCATED = "truncated"
REFUSED = "refused"
OFF_SCHEMA = "off_schema"  # The service held the model to the schema, and gave up.


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    """The JSON Schema of its arguments."""


@dataclass
class Call:
    """A model's call of a tool and, once that has run, its result."""

    id: str
    name: str
    arguments: Any
    """An object, unless the model wrote something else."""
    result: str = ""
    failed: bool = False
    extra: dict[str, Any] = field(default_factory=dict)
    """What a service wants sent back with the call, such as Gemini's signature."""

    @property
    def arguments_object(self) -> dict[str, Any]:
        """The arguments to send back. A service refuses anything but an object, even if its model wrote it."""
        return self.arguments if isinstance(self.arguments, dict) else {}

    def fail(self, message: str) -> None:
        self.result = message
        self.failed = True


@dataclass
class Usage:
    """Numbers of tokens, sent and received."""

    input: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output


@dataclass
class Reply:
    text: str
    calls: list[Call]
    stop: str
    usage: Usage
    thread: list[Any] = field(default_factory=list)
    """The conversation that ends with this reply, in the service's own form, if it must go back unchanged."""


@dataclass
class Request:
    system: str
    prompt: str
    tools: list[Tool] = field(default_factory=list)
    previous: Reply | None = None
    """The last reply, if it called tools, with their results."""
    max_output: int = 4_096
    schema: dict[str, Any] | None = None
    """The JSON Schema of the answer, if that is to be JSON. Most services are told only that it is."""

    @property
    def estimate(self) -> int:
        """Roughly how many tokens the request sends."""
        return estimate_tokens(json.dumps(asdict(self), ensure_ascii=False))


class Service(Protocol):
    """One way to reach a model."""

    def send(self, request: Request) -> Reply: ...
