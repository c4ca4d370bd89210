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
        self._model, self._client = model, anthropic.Anthropic(**connection)

    def send(self, request: Request) -> Reply:
        said: list[Any] = [{"role": "user", "content": request.prompt}]
        if previous := request.previous:
            text = [{"type": "text", "text": previous.text}] if previous.text.strip() else []
            calls = [
                {
                    "type": "tool_use",
                    "id": each.id,
                    "name": each.name,
                    "input": each.arguments if isinstance(each.arguments, dict) else {},
                }
                for each in previous.calls
            ]
            results = [
                {"type": "tool_result", "tool_use_id": each.id, "content": each.result, "is_error": each.failed}
                for each in previous.calls
            ]
            said += [{"role": "assistant", "content": [*text, *calls]}, {"role": "user", "content": results}]
        tools: list[Any] = [
            {"name": x.name, "description": x.description, "input_schema": x.schema} for x in request.tools
        ]
        answer = self._client.messages.create(
            model=self._model,
            max_tokens=request.max_output,
            system=request.system,
            messages=said,
            tools=tools or anthropic.omit,
        )
        used = answer.usage
        cached = (used.cache_creation_input_tokens or 0) + (used.cache_read_input_tokens or 0)
        return Reply(
            "".join(block.text for block in answer.content if block.type == "text"),
            [Call(block.id, block.name, block.input) for block in answer.content if block.type == "tool_use"],
            _STOPS.get(answer.stop_reason or "", messages.ENDED),
            Usage(used.input_tokens + cached, used.output_tokens),
        )
