"""A provider that is reached through its SDK, with the SDK's failures as errors for a person."""

from collections.abc import Callable
from typing import Any

from akw.base import installation
from akw.base.errors import Unavailable
from akw.base.text import shorten
from akw.providers.messages import Reply, Request, Service

_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)  # What reading a reply of the wrong shape raises.


class Sdk:
    def __init__(self, provider: str, model: str, *, scrub: Callable[[str], str], **connection: Any) -> None:
        """`connection` is for the SDK's client. Raises `Unavailable` if the SDKs are not installed."""
        installation.require_extra("llm")
        self._provider = provider
        self._model = model
        self._scrub = scrub
        self._api: Service
        self._errors: Any
        if provider == "anthropic":
            from akw.providers.anthropic_api import Anthropic

            self._api = Anthropic(model, **connection)
            self._errors = Anthropic.errors
        else:
            from akw.providers.openai_api import OpenAI

            self._api = OpenAI(model, is_another_provider=provider != "openai", **connection)
            self._errors = OpenAI.errors

    def send(self, request: Request) -> Reply:
        try:
            return self._send_once(request)
        except _MALFORMED:
            return self._send_again(request)

    def _send_once(self, request: Request) -> Reply:
        try:
            return self._api.send(request)
        except self._errors.APIError as error:
            raise self._explained(error) from None

    def _send_again(self, request: Request) -> Reply:
        """The one further try that a request gets when its reply could not be read."""
        try:
            return self._send_once(request)
        except _MALFORMED as error:
            cause = shorten(self._scrub(str(error)), 200)
            raise Unavailable(
                f"{self._provider} sent a malformed reply ({cause}).", hint="Check its address."
            ) from None

    def _explained(self, error: Exception) -> Unavailable:
        """An SDK's error as one for a person, with the next step."""
        if isinstance(error, self._errors.APITimeoutError):
            return Unavailable(f"{self._provider} timed out.", hint="Try again, or raise --timeout.")
        cause = shorten(self._scrub(str(error)), 300)
        status = getattr(error, "status_code", 0)
        if not status:
            return Unavailable(
                f"{self._provider} could not be reached: {cause}", hint="Check its address and your connection."
            )
        check_key = f"Check {self._provider.upper()}_API_KEY."
        hints = {
            400: "Check the model's name and its limits.",
            401: check_key,
            402: "Check your credit.",
            403: check_key,
            404: f"Check the address, and the model {self._model}. If it is retired, choose another with --model.",
            429: "That is a rate limit or a spent quota. Try again later.",
        }
        return Unavailable(f"{self._provider} answered {status}: {cause}", hint=hints.get(status, "Try again later."))
