"""The options of every command that calls a model."""

import functools
from collections.abc import Callable
from typing import Any

import click

from akw.base.text import count
from akw.cli import output
from akw.providers.client import PRESETS, Choice


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one `choice`."""

    @click.option("--provider", help=f"One of {', '.join(PRESETS)}. Its key comes from the environment.")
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
    def with_choice(**options: Any) -> None:
        command(choice=Choice(*map(options.pop, ("provider", "model", "base_url", "timeout"))), **options)

    return with_choice


def show_estimate(requests: int, tokens: int, as_json: bool, **more: object) -> None:
    said = f"[dry-run] would send an estimated {tokens:,} tokens in {count(requests, 'request')}. No model was called."
    output.emit({"requests": requests, "estimated_tokens": tokens, "dry_run": True} | more, as_json, said)


estimate_option = click.option("--dry-run", is_flag=True, help="Show the estimated tokens, and call no model.")
