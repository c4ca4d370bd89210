"""Choosing a provider, and the one door to it: all that is sent is redacted, and every token is counted."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from akw.base.errors import Invalid
from akw.base.settings import Settings
from akw.base.text import clean, estimate_tokens
from akw.providers import claude_code
from akw.providers.messages import Reply, Request, Service, Usage
from akw.providers.sdk import Sdk
from akw.redaction.redact import redact

CLAUDE_CODE = "claude-code"

_RETRIES = 4  # The clients back off between them, and honour Retry-After.
_MIN_KEY_CHARS = 8  # A shorter key is a placeholder, and replacing it would spoil ordinary text.
_OLLAMA_CONTEXT = 4_096  # Its default on most machines. Its OpenAI API cannot ask for more, and drops the excess.
_CONTEXT_FOR_TOOLS = 32_768  # A prompt, one round's results and a reply fit in this.


@dataclass(frozen=True)
class Preset:
    """A provider's defaults."""

    address: str
    model: str = ""
    needs_key: bool = True


PRESETS = {
    "anthropic": Preset("https://api.anthropic.com", "claude-sonnet-5-6"),
    "openai": Preset("https://api.openai.com/v1", "gpt-5.4-mini"),
    "gemini": Preset("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-3.8-flash"),
    "openrouter": Preset("https://openrouter.ai/api/v1"),
    "ollama": Preset("http://localhost:11434/v1", needs_key=False),
}
"""The providers that have an API. For each, the variables NAME_API_KEY, NAME_BASE_URL and NAME_MODEL are read."""
PROVIDERS = (*PRESETS, CLAUDE_CODE)


@dataclass(frozen=True)
class Choice:
    """What the command line chose. What it leaves as None comes from the environment, the settings or the preset."""

    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    timeout: float = 120


class Model:
    """The chosen provider's model. `usage` adds up the tokens of all that it has been asked."""

    def __init__(
        self,
        settings: Settings,
        choice: Choice,
        *,
        otherwise: str,
        report: Callable[[str], None],
        needs_tools: bool = False,
    ) -> None:
        """Raises `Invalid` if the provider, model or key is missing.

        `otherwise` tells how to do without a model, and `report` takes remarks.
        """
        self.provider = _provider(settings, choice, otherwise)
        self.name = _model_name(self.provider, settings, choice)
        self.context = context_tokens(settings, choice)
        self.usage = Usage()
        self._key = os.environ.get(_key_variable(self.provider), "").strip()
        if self.provider != CLAUDE_CODE:
            self._service = self._connect(choice, otherwise)
        elif needs_tools:
            raise Invalid(
                f"The provider {CLAUDE_CODE} cannot run this command, which needs tools.",
                hint=f"Either choose another --provider; or {otherwise}",
            )
        else:
            self._service = self._find_claude_code(choice, report)
        if needs_tools and self.context and self.context < _CONTEXT_FOR_TOOLS:
            report(
                f"Ollama drops what does not fit its context, taken to be {self.context:,} tokens. "
                f"Set OLLAMA_CONTEXT_LENGTH to {_CONTEXT_FOR_TOOLS} or more, both for Ollama and here."
            )

    def ask(self, request: Request) -> Reply:
        """Send a request without its secrets, and count its tokens. Raises `Unavailable` if the service fails."""
        request = self._scrubbed(request)
        reply = self._service.send(request)
        if not reply.usage.total:  # Some local servers do not count.
            received = clean(reply.text) + json.dumps([call.arguments for call in reply.calls])
            reply.usage = Usage(request.estimate, estimate_tokens(received))
        self.usage = Usage(self.usage.input + reply.usage.input, self.usage.output + reply.usage.output)
        return reply

    def scrub(self, value: Any) -> Any:
        """Text, or JSON, without secrets. The key in use goes whatever its shape."""
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if not isinstance(value, str):
            return value
        if len(self._key) >= _MIN_KEY_CHARS:
            value = value.replace(self._key, "[REDACTED:api-key]")
        return redact(clean(value))

    def _connect(self, choice: Choice, otherwise: str) -> Service:
        preset = PRESETS[self.provider]
        address = _address(self.provider, choice)
        if not self._key and preset.needs_key and address == preset.address:
            raise Invalid(
                f"{_key_variable(self.provider)} is not set.", hint=f"Set it in the environment; or {otherwise}"
            )
        return Sdk(
            self.provider,
            self.name,
            scrub=self.scrub,
            api_key=self._key or "none",  # It is always given, so that the SDK cannot send another service's.
            base_url=address,
            timeout=choice.timeout,
            max_retries=_RETRIES,
        )

    def _find_claude_code(self, choice: Choice, report: Callable[[str], None]) -> Service:
        if choice.base_url:
            raise Invalid(
                f"{CLAUDE_CODE} takes no --base-url.", hint="Claude Code's own settings say where it connects."
            )
        return claude_code.ClaudeCode(
            self.name, timeout=choice.timeout, retries=_RETRIES, scrub=self.scrub, report=report
        )

    def _scrubbed(self, request: Request) -> Request:
        previous = request.previous
        if previous:
            calls = [
                replace(call, arguments=self.scrub(call.arguments), result=self.scrub(call.result))
                for call in previous.calls
            ]
            previous = replace(previous, text=self.scrub(previous.text), calls=calls)
        return replace(request, system=self.scrub(request.system), prompt=self.scrub(request.prompt), previous=previous)


def context_tokens(settings: Settings, choice: Choice) -> int | None:
    """How many tokens a request and its reply may have together, or None if the provider has room to spare."""
    if _named_provider(settings, choice) != "ollama":
        return None
    stated = os.environ.get("OLLAMA_CONTEXT_LENGTH", "").strip()
    if stated in ("", "0"):
        return _OLLAMA_CONTEXT
    if not stated.isdecimal():
        raise Invalid(f"OLLAMA_CONTEXT_LENGTH is {stated!r}, which is no number.", hint="Give one such as 32768.")
    return int(stated)


def _named_provider(settings: Settings, choice: Choice) -> str:
    """The provider that the user named, or "". Neither a key nor an installed `claude` chooses one by itself."""
    return choice.provider or os.environ.get("AKW_PROVIDER") or settings.provider


def _provider(settings: Settings, choice: Choice, otherwise: str) -> str:
    provider = _named_provider(settings, choice)
    if provider in PROVIDERS:
        return provider
    problem = f"There is no provider {provider!r}." if provider else "No provider is set, so no model was called."
    raise Invalid(
        problem,
        hint=f"Either add --provider with one of {', '.join(PRESETS)}, and its API key in the environment; "
        f"or {CLAUDE_CODE}, which uses your Claude Code login but has no tools; or {otherwise}",
    )


def _key_variable(provider: str) -> str:
    return claude_code.KEY_VARIABLE if provider == CLAUDE_CODE else f"{provider.upper()}_API_KEY"


def _model_name(provider: str, settings: Settings, choice: Choice) -> str:
    """The model to ask for. For Claude Code it may be "", which leaves the choice to it."""
    configured = settings.model if settings.provider == provider else ""
    if provider == CLAUDE_CODE:
        return choice.model or configured
    variable = f"{provider.upper()}_MODEL"
    name = choice.model or os.environ.get(variable) or configured or PRESETS[provider].model
    if not name:
        raise Invalid(f"{provider} has no default model.", hint=f"Add --model, or set {variable}.")
    return name


def _address(provider: str, choice: Choice) -> str:
    address = choice.base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or PRESETS[provider].address
    if provider == "ollama" and not address.rstrip("/").endswith("/v1"):
        return address.rstrip("/") + "/v1"
    return address
