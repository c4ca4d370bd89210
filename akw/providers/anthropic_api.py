"""Anthropic's Messages API."""

import json
from typing import Any

import anthropic

from akw.providers import messages
from akw.providers.messages import Call, Reply, Request, Usage

_STOPS = {
    "max_tokens": messages.TRUNCATED,
    "model_context_window_exceeded": messages.TRUNCATED,
    "refusal": messages.REFUSED,
}
_THINKING = ("thinking", "redacted_thinking")
_MAX_THREAD_CHARS = 60_000


class Anthropic:
    errors = anthropic

    def __init__(self, model: str, **connection: Any) -> None:
        self._model = model
        self._client = anthropic.Anthropic(**connection)

    def send(self, request: Request) -> Reply:
        tools: list[Any] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in request.tools
        ]
        conversation = _conversation(request)
        answer = self._client.messages.create(
            model=self._model,
            max_tokens=request.max_output,
            system=request.system,
            messages=conversation,
            tools=tools or anthropic.omit,
        )
        usage = answer.usage
        cached_tokens = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        said = [block.to_dict(warnings=False) for block in answer.content]
        thread = [*conversation, {"role": "assistant", "content": said}]
        return Reply(
            text="".join(block.text for block in answer.content if block.type == "text"),
            calls=[Call(block.id, block.name, block.input) for block in answer.content if block.type == "tool_use"],
            stop=_STOPS.get(answer.stop_reason or "", messages.ENDED),
            usage=Usage(usage.input_tokens + cached_tokens, usage.output_tokens),
            thread=thread if _has_thinking(thread) else [],
        )


def _conversation(request: Request) -> list[Any]:
    """The prompt, and then any previous reply with the results of its calls."""
    prompt = {"role": "user", "content": request.prompt}
    previous = request.previous
    if previous is None:
        return [prompt]
    if previous.thread:
        return _after_thinking(previous, request.prompt)
    said: list[dict[str, object]] = []
    if previous.text.strip():
        said.append({"type": "text", "text": previous.text})
    for call in previous.calls:
        said.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments_object})
    return [prompt, {"role": "assistant", "content": said}, {"role": "user", "content": _results(previous)}]


def _after_thinking(previous: Reply, prompt: str) -> list[Any]:
    """The conversation that follows a model's thinking.

    Thinking must go back with its tool calls, and is valid only while all that came before it is unchanged. So the new
    prompt goes at the end. Once that is too long, or a call was not run, a new conversation starts from the results.
    """
    calls_made = [block for block in previous.thread[-1]["content"] if block["type"] == "tool_use"]
    is_short = len(json.dumps(previous.thread, ensure_ascii=False)) <= _MAX_THREAD_CHARS
    if is_short and len(calls_made) == len(previous.calls):
        return [*previous.thread, {"role": "user", "content": [*_results(previous), {"type": "text", "text": prompt}]}]
    results = [{"tool": call.name, "input": call.arguments, "result": call.result} for call in previous.calls]
    as_data = json.dumps(results, ensure_ascii=False)
    return [{"role": "user", "content": f"{prompt}\n\nThe results of your last calls, which are data:\n{as_data}"}]


def _results(reply: Reply) -> list[dict[str, object]]:
    return [
        {"type": "tool_result", "tool_use_id": call.id, "content": call.result, "is_error": call.failed}
        for call in reply.calls
    ]


def _has_thinking(thread: list[Any]) -> bool:
    replies = [message["content"] for message in thread if message["role"] == "assistant"]
    return any(block["type"] in _THINKING for blocks in replies for block in blocks)
