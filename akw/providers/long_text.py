"""Asking a model for one JSON object about each piece of a long text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from akw.base.errors import Unavailable
from akw.base.text import clean
from akw.providers import messages
from akw.providers.client import Model
from akw.providers.messages import Request
from akw.redaction.redact import redact

PIECE_CHARS = 24_000

_SMALLEST_PIECE = 2_000


def pieces(text: str, size: int = PIECE_CHARS) -> list[str]:
    """Cut between paragraphs where possible. It is redacted first, since half a secret is not recognised."""
    text, found, start = redact(clean(text)).strip(), [], 0
    while len(text) - start > size:
        cuts = (text.rfind(gap, start + size // 2, start + size) for gap in ("\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), start + size)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]] if text else []


def request_for(system: str, piece: str) -> Request:
    piece = re.sub(r"(?i)<(?=/?\s*transcript)", "‹", piece)
    return Request(
        system, f"<transcript>\n{piece}\n</transcript>\n\nAnswer with the JSON object alone.", wants_json=True
    )


def estimate(system: str, text: str) -> tuple[int, int]:
    """The number of requests, and the tokens that they send."""
    every = pieces(text)
    return len(every), sum(request_for(system, piece).estimate for piece in every)


def answers(model: Model, system: str, text: str, report: Callable[[str], None]) -> Iterator[dict[str, Any]]:
    """A piece that gets no usable answer is reported and passed over, unless none gets one."""
    every, answered = pieces(text), False
    for number, piece in enumerate(every, 1):
        for answer in _answers(model, system, piece):
            if isinstance(answer, str):
                report(f"Part {number} of {len(every)} was passed over: {answer}.")
            else:
                answered = True
                yield answer
    if every and not answered:
        raise NoAnswer("The model gave no usable answer.", hint="Try another model.")


class NoAnswer(Unavailable):
    """The service works, and the model did not do as asked."""


def _answers(model: Model, system: str, piece: str) -> Iterator[dict[str, Any] | str]:
    """A reply that was cut off is asked for again in halves, and one that is no JSON once more."""
    for _ in range(2):
        reply = model.ask(request_for(system, piece))
        if reply.stop == messages.REFUSED:
            yield "the model refused"
            return
        if reply.stop == messages.TRUNCATED and len(piece) > _SMALLEST_PIECE:
            for half in pieces(piece, len(piece) * 2 // 3):
                yield from _answers(model, system, half)
            return
        if reply.stop != messages.TRUNCATED and (found := first_object(reply.text)) is not None:
            yield model.scrub(found)
            return
    yield "the reply was cut off" if reply.stop == messages.TRUNCATED else "the reply was not JSON"


def first_object(text: str) -> dict[str, Any] | None:
    """Bare, in a code fence, or among other words. A part of an object that is broken does not count."""
    text = text.rpartition("</think>")[2]
    start = re.search(r'\{\s*"', text)
    try:
        return dict(json.JSONDecoder(strict=False).raw_decode(text, start.start())[0]) if start else None
    except (ValueError, RecursionError):
        return None
