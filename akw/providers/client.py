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


@dataclass(frozen=True)
class Preset:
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
"""Each also reads NAME_API_KEY, NAME_BASE_URL and NAME_MODEL."""


@dataclass(frozen=True)
class Choice:
    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    timeout: float = 120


class Model:
    def __init__(self, settings: Settings, choice: Choice, *, otherwise: str) -> None:
        """A key in the environment chooses no provider by itself. `otherwise` names the way that needs none."""
        self.provider = choice.provider or os.environ.get("AKW_PROVIDER") or settings.provider
        if self.provider not in PRESETS:
            raise Invalid(
                f"There is no provider {self.provider!r}."
                if self.provider
                else "No provider is set, so no model was called.",
                hint=(
                    f"Either add --provider with one of {', '.join(PRESETS)}, "
                    f"and its API key in the environment; or {otherwise}"
                ),
            )
        preset, prefix = PRESETS[self.provider], self.provider.upper()
        own_model = settings.model if settings.provider == self.provider else ""
        self.name = choice.model or os.environ.get(f"{prefix}_MODEL") or own_model or preset.model
        if not self.name:
            raise Invalid(f"{self.provider} has no default model.", hint=f"Add --model, or set {prefix}_MODEL.")
        address = choice.base_url or os.environ.get(f"{prefix}_BASE_URL") or preset.address
        if self.provider == "ollama" and not address.rstrip("/").endswith("/v1"):
            address = address.rstrip("/") + "/v1"
        self._key = os.environ.get(f"{prefix}_API_KEY", "").strip()
        if not self._key and preset.needs_key and address == preset.address:
            raise Invalid(f"{prefix}_API_KEY is not set.", hint=f"Set it in the environment; or {otherwise}")
        installation.require_extra("llm")
        self.usage = Usage()
        # The key is always given, so that the SDK cannot send another service's in its place.
        self._service = self._connect(
            api_key=self._key or "none", base_url=address, timeout=choice.timeout, max_retries=_RETRIES
        )

    def ask(self, request: Request) -> Reply:
        """A reply that cannot be read is asked for once more."""
        previous = request.previous and replace(
            request.previous,
            text=self.scrub(request.previous.text),
            calls=[
                replace(x, arguments=self.scrub(x.arguments), result=self.scrub(x.result))
                for x in request.previous.calls
            ],
        )
        request = replace(
            request, system=self.scrub(request.system), prompt=self.scrub(request.prompt), previous=previous
        )
        for is_last in (False, True):
            try:
                reply = self._service.send(request)
                break
            except self._service.errors.APIError as error:
                raise self._explained(error) from None
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                if is_last:
                    cause = shorten(self.scrub(str(error)), 200)
                    raise Unavailable(
                        f"{self.provider} sent a malformed reply ({cause}).", hint="Check its address."
                    ) from None
        if not reply.usage.total:  # Some local servers do not count.
            reply.usage = Usage(
                request.estimate, estimate_tokens(clean(reply.text) + json.dumps([x.arguments for x in reply.calls]))
            )
        self.usage = Usage(self.usage.input + reply.usage.input, self.usage.output + reply.usage.output)
        return reply

    def scrub(self, value: Any) -> Any:
        """Text, or JSON, without secrets. The key in use goes whatever its shape."""
        if isinstance(value, dict):
            return {self.scrub(key): self.scrub(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.scrub(each) for each in value]
        if not isinstance(value, str):
            return value
        return redact(clean(value.replace(self._key, "[REDACTED:api-key]") if len(self._key) >= 8 else value))

    def _connect(self, **connection: Any) -> Service:
        if self.provider == "anthropic":
            from akw.providers.anthropic_api import Anthropic

            return Anthropic(self.name, **connection)
        from akw.providers.openai_api import OpenAI

        is_openai = "api.openai.com" in connection["base_url"]
        return OpenAI(self.name, limit_name="max_completion_tokens" if is_openai else "max_tokens", **connection)

    def _explained(self, error: Exception) -> Unavailable:
        status = getattr(error, "status_code", 0)
        hints = dict.fromkeys((401, 403), f"Check {self.provider.upper()}_API_KEY.")
        hints |= {400: "Check the model's name and its limits.", 404: f"Check the address, and the model {self.name}."}
        hints |= {402: "Check your credit.", 429: "That is a rate limit or a spent quota. Try again later."}
        if isinstance(error, self._service.errors.APITimeoutError):
            return Unavailable(f"{self.provider} timed out.", hint="Try again, or raise --timeout.")
        what = f"answered {status}" if status else "could not be reached"
        hint = hints.get(status, "Try again later." if status else "Check its address and your connection.")
        return Unavailable(f"{self.provider} {what}: {shorten(self.scrub(str(error)), 300)}", hint=hint)
