"""Leaving out the errors that tests log on their way to passing. They often come before the true error."""

_SIGNS = ("(pass) ", "(fail) ", " 0 fail", "--- PASS", "console.", "stderr | ", "stdout | ", "- Captured ")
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
    is_unhandled = False
    for line in lines:
        if "(pass) " in line or "--- PASS" in line or line.endswith(" 0 fail") or "(fail) " in line:
            if "(fail) " in line:  # One of a named class may be the cause. Tests throw plain ones on purpose.
                thrown = [place for place in thrown[:-1] if "error: " in kept[place]]
            for place in thrown:
                kept[place] = ""
            thrown = []
        elif "=== RUN" in line or "--- FAIL" in line or "bun test v" in line or line.endswith(" fail"):
            thrown = []
        elif "Unhandled error" in line:
            is_unhandled = True
        elif any(map(line.__contains__, _THROWN)):
            if not is_unhandled and not any(map(line.__contains__, _NEVER_LOGGED)):
                thrown.append(len(kept))
            is_unhandled = False
        kept.append(line)
    return kept
