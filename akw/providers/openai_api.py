"""OpenAI's Chat Completions API, which many other services also speak."""

import json
import os
from typing import Any

import openai

from akw.providers import messages
from akw.providers.messages import Call, Reply, Request, Tool, Usage

_STOPS = {"length": messages.TRUNCATED, "content_filter": messages.REFUSED}
# The SDK turns these into headers, whatever the address. A custom header can hold a secret, or replace the key.
_HEADER_VARIABLES = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS", "OPENAI_ADMIN_KEY")


class OpenAI:
    errors = openai

    def __init__(self, model: str, *, is_another_provider: bool, **connection: Any) -> None:
        self._model = model
        self._limit_name = "max_completion_tokens" if "api.openai.com" in connection["base_url"] else "max_tokens"
        self._client = _client_without(_HEADER_VARIABLES if is_another_provider else (), connection)

    def send(self, request: Request) -> Reply:
        options: dict[str, Any] = {self._limit_name: request.max_output}
        if request.tools:
            options["tools"] = [_tool_to_send(tool) for tool in request.tools]
        if request.schema:
            options["response_format"] = {"type": "json_object"}
        answer = self._client.chat.completions.create(model=self._model, messages=_conversation(request), **options)
        if error := getattr(answer, "error", None):  # OpenRouter reports an upstream failure with status 200.
            raise ValueError(str(error))
        choice = answer.choices[0]
        message = choice.message
        usage = answer.usage
        return Reply(
            text=message.content or message.refusal or "",
            calls=[_call_received(call, number) for number, call in enumerate(message.tool_calls or [])],
            stop=messages.REFUSED if message.refusal else _STOPS.get(choice.finish_reason, messages.ENDED),
            usage=Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else Usage(),
        )


def _client_without(variables: tuple[str, ...], connection: dict[str, Any]) -> openai.OpenAI:
    """A client that has not seen these variables. The SDK reads them as it makes one, and no option stops that."""
    hidden = {name: os.environ.pop(name) for name in variables if name in os.environ}
    try:
        return openai.OpenAI(**connection)
    finally:
        os.environ.update(hidden)


def _conversation(request: Request) -> list[Any]:
    """The prompts, and then any previous reply with the results of its calls."""
    conversation: list[Any] = [
        {"role": "system", "content": request.system},
        {"role": "user", "content": request.prompt},
    ]
    if previous := request.previous:
        calls = [_call_to_send(call) for call in previous.calls]
        conversation.append({"role": "assistant", "content": previous.text or None, "tool_calls": calls})
        conversation += [{"role": "tool", "tool_call_id": call.id, "content": call.result} for call in previous.calls]
    return conversation


def _tool_to_send(tool: Tool) -> dict[str, object]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _call_to_send(call: Call) -> dict[str, object]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments_object, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function} | call.extra


def _call_received(call: Any, number: int) -> Call:
    arguments = call.function.arguments
    if not isinstance(arguments, dict):
        try:
            arguments = json.loads(arguments or "{}")
        except (ValueError, RecursionError):
            pass  # The model is told, and tries again.
    signature = getattr(call, "extra_content", None)
    extra = {"extra_content": signature} if signature else {}
    return Call(call.id or f"call_{number}", call.function.name, arguments, extra=extra)
