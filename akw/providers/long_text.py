"""Asking a model for one JSON object about each piece of a long text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from akw.base.errors import Unavailable
from akw.base.text import clean
from akw.providers import messages
from akw.providers.client import Model
from akw.providers.messages import Request
from akw.redaction.redact import redact

PIECE_CHARS = 24_000

_SMALLEST_PIECE = 2_000
_TRIES = 2


class NoAnswer(Unavailable):
    """The service works, but the model did not do as it was asked."""


class Estimate(NamedTuple):
    requests: int
    tokens: int
    """How many those requests send."""


def estimate(system: str, text: str) -> Estimate:
    """What `answers` would send, if every piece were answered at the first try."""
    requests = [request_for(system, piece) for piece in pieces(text)]
    return Estimate(len(requests), sum(request.estimate for request in requests))


def answers(model: Model, system: str, text: str, report: Callable[[str], None]) -> Iterator[dict[str, Any]]:
    """The model's object for each piece of a text.

    A piece that gets no usable answer is reported and passed over. If no piece gets one, this raises `NoAnswer`.
    """
    all_pieces = pieces(text)
    any_answered = False
    for number, piece in enumerate(all_pieces, 1):
        for answer in _ask_about(model, system, piece):
            if isinstance(answer, str):
                report(f"Part {number} of {len(all_pieces)} was passed over: {answer}.")
            else:
                any_answered = True
                yield answer
    if all_pieces and not any_answered:
        raise NoAnswer("The model gave no usable answer.", hint="Try another model.")


def pieces(text: str, size: int = PIECE_CHARS) -> list[str]:
    """A text cut into pieces of at most `size` characters. It is redacted first, as half a secret is not recognised."""
    text = redact(clean(text)).strip()
    if not text:
        return []
    found = []
    start = 0
    while len(text) - start > size:
        end = _end_of_piece(text, start, size)
        found.append(text[start:end])
        start = end
    found.append(text[start:])
    return found


def request_for(system: str, piece: str) -> Request:
    """The request about one piece, which goes inside tags that its own text cannot open or close."""
    piece = re.sub(r"(?i)<(?=/?\s*transcript)", "‹", piece)
    prompt = f"<transcript>\n{piece}\n</transcript>\n\nAnswer with the JSON object alone."
    return Request(system, prompt, wants_json=True)


def first_object(text: str) -> dict[str, Any] | None:
    """The first JSON object in a reply, whether bare, in a code fence or among other words.

    If that object is broken the result is None, and not a part of it.
    """
    after_thinking = text.rpartition("</think>")[2]
    opening = re.search(r'\{\s*"', after_thinking)
    if not opening:
        return None
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(after_thinking, opening.start())
    except (ValueError, RecursionError):
        return None
    return dict(found)


def _end_of_piece(text: str, start: int, size: int) -> int:
    """Where to cut in a piece's second half: between paragraphs if possible, or else between lines or words."""
    for gap in ("\n\n", "\n", " "):
        end = text.rfind(gap, start + size // 2, start + size)
        if end > 0:
            return end
    return start + size


def _ask_about(model: Model, system: str, piece: str) -> Iterator[dict[str, Any] | str]:
    """The model's object for a piece, or the reason that there is none.

    If the reply is cut off, the piece is asked about again in halves. If it is not JSON, it is asked for once more.
    """
    for _ in range(_TRIES):
        reply = model.ask(request_for(system, piece))
        if reply.stop == messages.REFUSED:
            yield "the model refused"
            return
        if reply.stop != messages.TRUNCATED:
            found = first_object(reply.text)
            if found is not None:
                yield model.scrub(found)
                return
        elif len(piece) > _SMALLEST_PIECE:
            for half in pieces(piece, len(piece) * 2 // 3):
                yield from _ask_about(model, system, half)
            return
    yield "the reply was cut off" if reply.stop == messages.TRUNCATED else "the reply was not JSON"
