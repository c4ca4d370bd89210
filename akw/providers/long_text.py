"""Asking a model for one JSON object about each piece of a long text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from akw.base.errors import Invalid, Unavailable
from akw.base.text import byte_size, clean
from akw.providers import messages
from akw.providers.client import Model
from akw.providers.messages import Request
from akw.redaction.redact import redact

PIECE_BYTES = 24_000

_SMALLEST_PIECE = 2_000
_TRIES = 2
_BYTES_PER_TOKEN = 3  # Code takes more tokens than prose, and an overflow is silent.
_WRAPPING_BYTES = 200  # The tags around a piece, and the model's own template.
_NO_SECOND_TRY = {
    messages.REFUSED: "the model refused",
    messages.OFF_SCHEMA: "the model did not answer with the JSON that was asked for",
}


class NoAnswer(Unavailable):
    """The service works, but the model did not do as it was asked."""


class Question(NamedTuple):
    """What is asked about each piece."""

    instructions: str
    schema: dict[str, Any]
    """The answer's outline. It should leave items free, so that one bad item does not fail the others."""


class Estimate(NamedTuple):
    requests: int
    tokens: int
    """How many those requests send."""


def estimate(question: Question, text: str, context: int | None) -> Estimate:
    """What `answers` would send to a model with this context, if every piece were answered at the first try."""
    requests = [request_for(question, piece, context) for piece in pieces(text, _piece_size(question, context))]
    return Estimate(len(requests), sum(request.estimate for request in requests))


def answers(model: Model, question: Question, text: str, report: Callable[[str], None]) -> Iterator[dict[str, Any]]:
    """The model's object for each piece of a text.

    A piece that gets no usable answer is reported and passed over. If no piece gets one, this raises `NoAnswer`.
    """
    all_pieces = pieces(text, _piece_size(question, model.context))
    any_answered = False
    for number, piece in enumerate(all_pieces, 1):
        for answer in _ask_about(model, question, piece):
            if isinstance(answer, str):
                report(f"Part {number} of {len(all_pieces)} was passed over: {answer}.")
            else:
                any_answered = True
                yield answer
    if all_pieces and not any_answered:
        raise NoAnswer("The model gave no usable answer.", hint="Try another model.")


def room(context: int) -> int:
    """How many bytes of instructions and text fit a context of this many tokens. A third is left for the reply."""
    return context * 2 // 3 * _BYTES_PER_TOKEN - _WRAPPING_BYTES


def pieces(text: str, size: int = PIECE_BYTES) -> list[str]:
    """A text cut into pieces of at most `size` bytes. It is redacted first, as half a secret is not recognised."""
    text = redact(clean(text)).strip()
    if not text:
        return []
    found = []
    start = 0
    while start < len(text):
        chars_that_fit = len(text[start : start + size].encode()[:size].decode(errors="ignore"))
        is_last = start + chars_that_fit == len(text)
        end = len(text) if is_last else _end_of_piece(text, start, chars_that_fit)
        found.append(text[start:end])
        start = end
    return found


def request_for(question: Question, piece: str, context: int | None) -> Request:
    """The request about one piece, which goes inside tags that its own text cannot open or close."""
    piece = re.sub(r"(?i)<(?=/?\s*transcript)", "‹", piece)
    prompt = f"<transcript>\n{piece}\n</transcript>\n\nAnswer with the JSON object alone."
    request = Request(question.instructions, prompt, schema=question.schema)
    if context:
        sent = (byte_size(question.instructions + piece) + _WRAPPING_BYTES) // _BYTES_PER_TOKEN
        request.max_output = min(request.max_output, context - sent)
    return request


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


def _piece_size(question: Question, context: int | None) -> int:
    """The most bytes that a piece may have. Raises `Invalid` if the context leaves too few."""
    if context is None:
        return PIECE_BYTES
    size = room(context) - byte_size(question.instructions)
    if size < _SMALLEST_PIECE // 2:
        raise Invalid(
            f"A context of {context:,} tokens is too small for this.",
            hint="Raise OLLAMA_CONTEXT_LENGTH, both for Ollama and here.",
        )
    return min(size, PIECE_BYTES)


def _end_of_piece(text: str, start: int, size: int) -> int:
    """Where to cut in a piece's second half: between paragraphs if possible, or else between lines or words."""
    for gap in ("\n\n", "\n", " "):
        end = text.rfind(gap, start + size // 2, start + size)
        if end > 0:
            return end
    return start + size


def _ask_about(model: Model, question: Question, piece: str) -> Iterator[dict[str, Any] | str]:
    """The model's object for a piece, or the reason that there is none.

    If the reply is cut off, the piece is asked about again in halves. If it is not JSON, it is asked for once more.
    """
    for _ in range(_TRIES):
        reply = model.ask(request_for(question, piece, model.context))
        if reply.stop in _NO_SECOND_TRY:
            yield _NO_SECOND_TRY[reply.stop]
            return
        if reply.stop != messages.TRUNCATED:
            found = first_object(reply.text)
            if found is not None:
                yield model.scrub(found)
                return
        elif byte_size(piece) > _SMALLEST_PIECE:
            for half in pieces(piece, byte_size(piece) * 2 // 3):
                yield from _ask_about(model, question, half)
            return
    yield "the reply was cut off" if reply.stop == messages.TRUNCATED else "the reply was not JSON"
