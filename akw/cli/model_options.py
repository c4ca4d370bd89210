"""The options of every command that calls a model."""

import functools
from collections.abc import Callable
from typing import Any

import click

from akw.base.text import count
from akw.cli import output
from akw.providers.client import CLAUDE_CODE, PRESETS, Choice

estimate_option = click.option("--dry-run", is_flag=True, help="Show the estimated tokens, and call no model.")


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a model. The command gets them as one argument, `choice`."""

    @click.option(
        "--provider",
        help=f"One of {', '.join(PRESETS)}, with its key in the environment; or {CLAUDE_CODE}, with your login.",
    )
    @click.option("--model", help="By default, the provider's.")
    @click.option("--base-url", metavar="URL", help="Another endpoint that speaks the provider's API.")
    @click.option(
        "--timeout",
        type=click.FloatRange(0.1, 3600),
        default=Choice.timeout,
        show_default=True,
        help="Seconds for one reply.",
    )
    @functools.wraps(command)
    def with_choice(
        provider: str | None, model: str | None, base_url: str | None, timeout: float, **options: Any
    ) -> None:
        command(choice=Choice(provider, model, base_url, timeout), **options)

    return with_choice


def show_estimate(requests: int, tokens: int, as_json: bool, **more: object) -> None:
    """Print what a dry run would have sent. `more` adds keys to the JSON."""
    result = {"requests": requests, "estimated_tokens": tokens, "dry_run": True} | more
    text = f"[dry-run] would send an estimated {tokens:,} tokens in {count(requests, 'request')}. No model was called."
    output.emit(result, as_json, text)
