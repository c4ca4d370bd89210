"""Claude Code as a provider: one `claude -p` for each request, under the user's own login."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from typing import Any

from akw.base.errors import Unavailable
from akw.base.text import shorten
from akw.providers import messages
from akw.providers.messages import Reply, Request, Usage

KEY_VARIABLE = "ANTHROPIC_API_KEY"

_FLAGS = (
    "-p",
    "--safe-mode",  # No hooks, plugins or CLAUDE.md. `--bare` would also ignore the login.
    *("--tools", ""),
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    *("--output-format", "json"),
)
_VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Otherwise `@path` in a conversation sends that file, even with no tools.
    "AKW_DISABLE": "1",  # Hooks that an administrator manages run even in safe mode.
}
_UPDATE = "Run `claude update`."
_LOG_IN = "Run `claude auth login`."


class ClaudeCode:
    """It answers only requests that have a schema, and offers the model no tools."""

    def __init__(
        self, model: str, *, timeout: float, retries: int, scrub: Callable[[str], str], report: Callable[[str], None]
    ) -> None:
        """An empty `model` leaves the choice to Claude Code. Raises `Unavailable` if it is not installed."""
        self._program = _find_program()
        self._model = model
        self._timeout = timeout
        self._scrub = scrub
        self._report = report
        self._environment = {"CLAUDE_CODE_MAX_RETRIES": str(retries), **os.environ, **_VARIABLES}
        # Claude Code prefers a key to a login, and would bill it. So the key is held back until the login is missed.
        self._spare_key = self._environment.pop(KEY_VARIABLE, "").strip()

    def send(self, request: Request) -> Reply:
        result = self._run(request)
        if _lacks_login(result) and self._spare_key:
            self._report(f"Claude Code is not logged in, so it uses {KEY_VARIABLE}.")
            self._environment[KEY_VARIABLE] = self._spare_key
            self._spare_key = ""
            result = self._run(request)
        usage = _usage_of(result)
        if result.get("stop_reason") == "refusal":
            return Reply("", [], messages.REFUSED, usage)
        if result.get("is_error") and result.get("subtype") != "error_max_structured_output_retries":
            raise self._explained(result)
        answer = result.get("structured_output")
        if not isinstance(answer, dict):  # After an answer in prose, Claude Code still reports success.
            return Reply("", [], messages.OFF_SCHEMA, usage)
        return Reply(json.dumps(answer, ensure_ascii=False), [], messages.ENDED, usage)

    def _run(self, request: Request) -> dict[str, Any]:
        """Run Claude Code once, and return its result. The folder is empty, since its path is sent to the model."""
        command = [self._program, *_FLAGS, "--system-prompt", request.system]
        command += ["--json-schema", json.dumps(request.schema)]
        if self._model:
            command += ["--model", self._model]
        prompt = request.prompt
        if prompt.lstrip().startswith("/"):  # It would be taken as a command, and never sent.
            prompt = f"The message:\n{prompt}"
        with tempfile.TemporaryDirectory(prefix="akw-", ignore_cleanup_errors=True) as folder:
            try:
                ran = subprocess.run(
                    command,
                    cwd=folder,
                    env=self._environment | {"PWD": folder, "OLDPWD": folder},
                    input=prompt.encode(),
                    capture_output=True,
                    timeout=self._timeout,
                )
            except subprocess.TimeoutExpired:
                raise Unavailable("Claude Code timed out.", hint="Try again, or raise --timeout.") from None
            except OSError as error:
                raise Unavailable(
                    f"{self._program} could not be started: {error.strerror}.", hint="Install Claude Code again."
                ) from None
        result = _result_in(ran.stdout.decode(errors="replace"))
        if result is None:
            raise self._without_result(ran)
        return result

    def _without_result(self, ran: subprocess.CompletedProcess[bytes]) -> Unavailable:
        said = self._quoted((ran.stderr or ran.stdout).decode(errors="replace"))
        if "unknown option" in said:
            return Unavailable(f"This Claude Code is too old to run without tools and hooks ({said}).", hint=_UPDATE)
        return Unavailable(
            f"Claude Code exited with code {ran.returncode} and no result: {said or 'it printed nothing'}",
            hint="Check that `claude -p hello` works.",
        )

    def _explained(self, result: dict[str, Any]) -> Unavailable:
        """A result that reports an error, as one for a person, with the next step."""
        if _lacks_login(result):
            return Unavailable("Claude Code is not logged in.", hint=_LOG_IN)
        cause = self._quoted(str(result.get("result") or result.get("errors") or result.get("subtype")))
        check_login = (
            f"Check {KEY_VARIABLE}, or log in to Claude Code." if KEY_VARIABLE in self._environment else _LOG_IN
        )
        hints = {
            "400": "Check the model's name and its limits.",
            "401": check_login,
            "403": check_login,
            "404": "Check the model's name.",
            "429": "That is a rate limit, or your plan's usage is spent. Try again later.",
        }
        hint = hints.get(str(result.get("api_error_status")), "Try again later.")
        return Unavailable(f"Claude Code failed: {cause}", hint=hint)

    def _quoted(self, text: str) -> str:
        return shorten(self._scrub(text), 300)


def _find_program() -> str:
    program = shutil.which("claude")
    if not program:
        raise Unavailable(
            "Claude Code is not installed: there is no `claude` on the PATH.",
            hint="Install it and log in, or choose another --provider.",
        )
    if program.lower().endswith((".cmd", ".bat")):  # Windows would read a ledger's text in an argument as commands.
        raise Unavailable(
            f"{program} is a batch file, which cannot be given a prompt safely.",
            hint="Run `claude install` for the native program.",
        )
    return os.path.abspath(program)


def _result_in(output: str) -> dict[str, Any] | None:
    """The result that Claude Code printed, or None. A wrapper script may have printed lines before it."""
    last_line = output.strip().rpartition("\n")[2]
    for text in (output, last_line):
        try:
            printed = json.loads(text)
        except (ValueError, RecursionError):
            continue
        if isinstance(printed, list) and printed:  # With the user's `verbose` setting, it prints every message.
            printed = printed[-1]
        if isinstance(printed, dict):
            return printed
    return None


def _lacks_login(result: dict[str, Any]) -> bool:
    return result.get("api_error") == "no_credential"


def _usage_of(result: dict[str, Any]) -> Usage:
    usage = result.get("usage")
    if not isinstance(usage, dict):
        return Usage()
    counts = {name: value for name, value in usage.items() if isinstance(value, int)}
    sent = sum(count for name, count in counts.items() if name.endswith("input_tokens"))  # Cached ones too.
    return Usage(sent, counts.get("output_tokens", 0))
