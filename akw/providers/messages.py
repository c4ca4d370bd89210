"""A request to a model and its reply, in one form for every service."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from akw.base.text import estimate_tokens

ENDED, TRUNCATED, REFUSED = "ended", "truncated", "refused"


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass
class Call:
    id: str
    name: str
    arguments: Any
    """An object, unless the model wrote something else."""
    result: str = ""
    failed: bool = False
    extra: dict[str, Any] = field(default_factory=dict)
    """What a service wants sent back with the call, such as Gemini's signature."""


@dataclass
class Usage:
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


@dataclass
class Request:
    system: str
    prompt: str
    tools: list[Tool] = field(default_factory=list)
    previous: Reply | None = None
    """The last reply, if it called tools, with their results."""
    max_output: int = 4_096
    wants_json: bool = False

    @property
    def estimate(self) -> int:
        """Of the tokens that it sends."""
        return estimate_tokens(json.dumps(asdict(self), ensure_ascii=False))


class Service(Protocol):
    @property
    def errors(self) -> Any:
        """The SDK's module, which has its exception classes."""

    def send(self, request: Request) -> Reply: ...
