"""Leaving out the errors that tests log on their way to passing. They often come before the true error."""

_SIGNS = ("(pass) ", "(fail) ", " fail\n", " 0 fail", "--- PASS", "console.", "stderr | ", "stdout | ", "- Captured ")
_LOG_HEADINGS = ("console.error", "console.warn", "console.log", "● Console", "stderr | ", "stdout | ")
_THROWN = ("rror: ", "ERROR", "_test.go:")
_NEVER_LOGGED = ("Cannot find ", "exited with", "command not found")


def without_logs(text: str) -> str:
    """A test runner's output without what it marks as logged, or follows with a pass."""
    if not any(sign in text for sign in _SIGNS):
        return text
    return "\n".join(_before_verdicts(_under_headings(text.split("\n"))))


def _under_headings(lines: list[str]) -> list[str]:
    """jest and vitest put a heading over each message, and pytest over all of a test's log."""
    kept = []
    is_logged = is_captured = False
    for line in lines:
        if line.startswith(("---", "===", "___", "FAILED ")):
            is_captured = "- Captured log" in line
        is_heading = line.lstrip().startswith(_LOG_HEADINGS)
        if not (is_heading or is_logged or is_captured):
            kept.append(line)
        is_logged = is_heading
    return kept


def _before_verdicts(lines: list[str]) -> list[str]:
    """bun and `go test -v` give a test's verdict after its output. In bun, the last error is what failed it."""
    kept: list[str] = []
    thrown: list[int] = []  # Places in `kept`, since the last verdict.
    is_unhandled = is_made_up = False
    # bun counts the errors that belong to no test.
    counts_errors = any(line.endswith((" error", " errors")) and line.split()[-2:][0].isdecimal() for line in lines)
    for line in lines:
        is_count = line.endswith(" fail") and line[-6:-5].isdecimal()
        if "(pass) " in line or "--- PASS" in line or line.endswith(" 0 fail"):
            _blank(kept, thrown)
        elif "(fail) " in line or ((is_count or line.endswith(" tests failed:")) and not counts_errors):
            # One of a named class may be the cause. Tests throw plain ones on purpose.
            plain = [place for place in thrown[: -1 if "(fail) " in line else None] if "error: " in kept[place]]
            _blank(kept, plain)
            thrown.clear()
        elif "=== RUN" in line or "--- FAIL" in line or "bun test v" in line or is_count:
            thrown.clear()
        elif "| " in line and "new Error(" in line:  # The source that bun shows above an error.
            is_made_up = "throw " not in line
        elif "Unhandled error" in line:
            is_unhandled = True
        elif any(map(line.__contains__, _THROWN)):
            if is_made_up and not is_unhandled:  # A test handed it to the code under test.
                line = ""
            elif not is_unhandled and not any(map(line.__contains__, _NEVER_LOGGED)):
                thrown.append(len(kept))
            is_unhandled = is_made_up = False
        kept.append(line)
    return kept


def _blank(lines: list[str], places: list[int]) -> None:
    while places:
        lines[places.pop()] = ""
