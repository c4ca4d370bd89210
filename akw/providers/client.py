"""Choosing a provider, and the one door to it: all that is sent is redacted, and every token is counted."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any

from akw.base import installation
from akw.base.errors import Invalid, Unavailable
from akw.base.settings import Settings
from akw.base.text import clean, estimate_tokens, shorten
from akw.providers.messages import Reply, Request, Service, Usage
from akw.redaction.redact import redact

_RETRIES = 4  # The SDKs back off between them, and honour Retry-After.
_MIN_KEY_CHARS = 8  # A shorter key is a placeholder, and replacing it would spoil ordinary text.
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)  # What reading a reply of the wrong shape raises.


@dataclass(frozen=True)
class Preset:
    """A provider's defaults."""

    address: str
    model: str = ""
    needs_key: bool = True


PRESETS = {
    "anthropic": Preset("https://api.anthropic.com", "claude-sonnet-5-6"),
    "openai": Preset("https://api.openai.com/v1", "gpt-5.4-mini"),
    "gemini": Preset("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-2.5-flash"),
    "openrouter": Preset("https://openrouter.ai/api/v1"),
    "ollama": Preset("http://localhost:11434/v1", needs_key=False),
}
"""The providers by name. For each, the variables NAME_API_KEY, NAME_BASE_URL and NAME_MODEL are read."""


@dataclass(frozen=True)
class Choice:
    """What the command line chose. What it leaves as None comes from the environment, the settings or the preset."""

    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    timeout: float = 120


class Model:
    """The chosen provider's model. `usage` adds up the tokens of all that it has been asked."""

    def __init__(self, settings: Settings, choice: Choice, *, otherwise: str) -> None:
        """Raises `Invalid` if the provider, model or key is missing. `otherwise` tells how to do without a model."""
        self.provider = _provider(settings, choice, otherwise)
        self.name = _model_name(self.provider, settings, choice)
        self.usage = Usage()
        preset = PRESETS[self.provider]
        address = _address(self.provider, choice)
        self._key_variable = f"{self.provider.upper()}_API_KEY"
        self._key = os.environ.get(self._key_variable, "").strip()
        if not self._key and preset.needs_key and address == preset.address:
            raise Invalid(f"{self._key_variable} is not set.", hint=f"Set it in the environment; or {otherwise}")
        installation.require_extra("llm")
        # The key is always given, so that the SDK cannot send another service's in its place.
        self._service = self._connect(
            api_key=self._key or "none", base_url=address, timeout=choice.timeout, max_retries=_RETRIES
        )

    def ask(self, request: Request) -> Reply:
        """Send a request without its secrets, and count its tokens. Raises `Unavailable` if the service fails."""
        request = self._scrubbed(request)
        try:
            reply = self._send(request)
        except _MALFORMED:
            reply = self._send_again(request)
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

    def _connect(self, **connection: Any) -> Service:
        # The SDKs are an optional extra.
        if self.provider == "anthropic":
            from akw.providers.anthropic_api import Anthropic

            return Anthropic(self.name, **connection)
        from akw.providers.openai_api import OpenAI

        is_openai = "api.openai.com" in connection["base_url"]
        return OpenAI(self.name, limit_name="max_completion_tokens" if is_openai else "max_tokens", **connection)

    def _scrubbed(self, request: Request) -> Request:
        previous = request.previous
        if previous:
            calls = [
                replace(call, arguments=self.scrub(call.arguments), result=self.scrub(call.result))
                for call in previous.calls
            ]
            previous = replace(previous, text=self.scrub(previous.text), calls=calls)
        return replace(request, system=self.scrub(request.system), prompt=self.scrub(request.prompt), previous=previous)

    def _send(self, request: Request) -> Reply:
        try:
            return self._service.send(request)
        except self._service.errors.APIError as error:
            raise self._explained(error) from None

    def _send_again(self, request: Request) -> Reply:
        """The one further try that a request gets when its reply could not be read."""
        try:
            return self._send(request)
        except _MALFORMED as error:
            cause = shorten(self.scrub(str(error)), 200)
            raise Unavailable(f"{self.provider} sent a malformed reply ({cause}).", hint="Check its address.") from None

    def _explained(self, error: Exception) -> Unavailable:
        """An SDK's error as one for a person, with the next step."""
        if isinstance(error, self._service.errors.APITimeoutError):
            return Unavailable(f"{self.provider} timed out.", hint="Try again, or raise --timeout.")
        cause = shorten(self.scrub(str(error)), 300)
        status = getattr(error, "status_code", 0)
        if not status:
            return Unavailable(
                f"{self.provider} could not be reached: {cause}", hint="Check its address and your connection."
            )
        hints = {
            400: "Check the model's name and its limits.",
            401: f"Check {self._key_variable}.",
            402: "Check your credit.",
            403: f"Check {self._key_variable}.",
            404: f"Check the address, and the model {self.name}.",
            429: "That is a rate limit or a spent quota. Try again later.",
        }
        return Unavailable(f"{self.provider} answered {status}: {cause}", hint=hints.get(status, "Try again later."))


def _provider(settings: Settings, choice: Choice, otherwise: str) -> str:
    """The provider that the user named. A key in the environment chooses none by itself."""
    provider = choice.provider or os.environ.get("AKW_PROVIDER") or settings.provider
    if provider in PRESETS:
        return provider
    problem = f"There is no provider {provider!r}." if provider else "No provider is set, so no model was called."
    names = ", ".join(PRESETS)
    raise Invalid(
        problem, hint=f"Either add --provider with one of {names}, and its API key in the environment; or {otherwise}"
    )


def _model_name(provider: str, settings: Settings, choice: Choice) -> str:
    variable = f"{provider.upper()}_MODEL"
    configured = settings.model if settings.provider == provider else ""
    name = choice.model or os.environ.get(variable) or configured or PRESETS[provider].model
    if not name:
        raise Invalid(f"{provider} has no default model.", hint=f"Add --model, or set {variable}.")
    return name


def _address(provider: str, choice: Choice) -> str:
    address = choice.base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or PRESETS[provider].address
    if provider == "ollama" and not address.rstrip("/").endswith("/v1"):
        return address.rstrip("/") + "/v1"
    return address
