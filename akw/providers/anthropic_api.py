"""Anthropic's Messages API."""

from typing import Any

import anthropic

from akw.providers import messages
from akw.providers.messages import Call, Reply, Request, Usage

_STOPS = {
    "max_tokens": messages.TRUNCATED,
    "model_context_window_exceeded": messages.TRUNCATED,
    "refusal": messages.REFUSED,
}


class Anthropic:
    errors = anthropic

    def __init__(self, model: str, **connection: Any) -> None:
        self._model = model
        self._client = anthropic.Anthropic(**connection)

    def send(self, request: Request) -> Reply:
        tools: list[Any] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in request.tools
        ]
        answer = self._client.messages.create(
            model=self._model,
            max_tokens=request.max_output,
            system=request.system,
            messages=_conversation(request),
            tools=tools or anthropic.omit,
        )
        usage = answer.usage
        cached_tokens = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        return Reply(
            text="".join(block.text for block in answer.content if block.type == "text"),
            calls=[Call(block.id, block.name, block.input) for block in answer.content if block.type == "tool_use"],
            stop=_STOPS.get(answer.stop_reason or "", messages.ENDED),
            usage=Usage(usage.input_tokens + cached_tokens, usage.output_tokens),
        )


def _conversation(request: Request) -> list[Any]:
    """The prompt, and then any previous reply with the results of its calls."""
    prompt = {"role": "user", "content": request.prompt}
    previous = request.previous
    if previous is None:
        return [prompt]
    said: list[dict[str, object]] = []
    if previous.text.strip():
        said.append({"type": "text", "text": previous.text})
    results = []
    for call in previous.calls:
        said.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments_object})
        results.append({"type": "tool_result", "tool_use_id": call.id, "content": call.result, "is_error": call.failed})
    return [prompt, {"role": "assistant", "content": said}, {"role": "user", "content": results}]
