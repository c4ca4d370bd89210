"""OpenAI's Chat Completions API, which many other services also speak."""

import json
from typing import Any

import openai

from akw.providers import messages
from akw.providers.messages import Call, Reply, Request, Usage

_STOPS = {"length": messages.TRUNCATED, "content_filter": messages.REFUSED}


class OpenAI:
    errors = openai

    def __init__(self, model: str, *, limit_name: str, **connection: Any) -> None:
        """`limit_name` is what this service calls the limit on a reply's tokens."""
        self._model, self._limit_name, self._client = model, limit_name, openai.OpenAI(**connection)

    def send(self, request: Request) -> Reply:
        said: list[Any] = [{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}]
        if previous := request.previous:
            said.append(
                {"role": "assistant", "content": previous.text or None, "tool_calls": [*map(_sent, previous.calls)]}
            )
            said += [{"role": "tool", "tool_call_id": each.id, "content": each.result} for each in previous.calls]
        options: dict[str, Any] = {self._limit_name: request.max_output}
        if request.tools:
            functions = ({"name": x.name, "description": x.description, "parameters": x.schema} for x in request.tools)
            options["tools"] = [{"type": "function", "function": each} for each in functions]
        if request.wants_json:
            options["response_format"] = {"type": "json_object"}
        answer = self._client.chat.completions.create(model=self._model, messages=said, **options)
        if error := getattr(answer, "error", None):  # OpenRouter reports an upstream failure with status 200.
            raise ValueError(str(error))
        choice, used = answer.choices[0], answer.usage
        return Reply(
            choice.message.content or choice.message.refusal or "",
            [_received(each, number) for number, each in enumerate(choice.message.tool_calls or [])],
            messages.REFUSED if choice.message.refusal else _STOPS.get(choice.finish_reason, messages.ENDED),
            Usage(used.prompt_tokens or 0, used.completion_tokens or 0) if used else Usage(),
        )


def _sent(call: Call) -> dict[str, object]:
    arguments = json.dumps(call.arguments if isinstance(call.arguments, dict) else {}, ensure_ascii=False)
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}} | call.extra


def _received(call: Any, number: int) -> Call:
    arguments = call.function.arguments
    try:
        arguments = json.loads(arguments or "{}") if not isinstance(arguments, dict) else arguments
    except (ValueError, RecursionError):
        pass  # The model is told, and tries again.
    extra = {"extra_content": signed} if (signed := getattr(call, "extra_content", None)) else {}
    return Call(call.id or f"call_{number}", call.function.name, arguments, extra=extra)
