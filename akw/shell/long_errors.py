"""Putting on one line the errors that a tool spreads over several, where the first alone would say too little."""

import re

# A sign that a tool's output is there, the pattern of its error, and the line to make of it. Few outputs have a sign,
# so few patterns are ever compiled.
_JOINS = (
    ("cannot find symbol", r"(cannot find symbol)\n(?:.*\n){0,2}?(?:\[ERROR\])? +symbol: +", r"\1: "),
    ("mismatched types", r"(: mismatched types)\n(?:.*\n){1,8}?[ |]+[-^ ]+\^ (expected )", r"\1: \2"),
    ("panicked at", r"(?m)^thread '[^'\n]*' (?:\(\d+\) )?panicked at \S+:\n", "panic: "),
    ("CMake Error", r"(?m)^(CMake Error) at (\S+) \(\w+\):\n +", r"\2: \1: "),
    ("What went wrong:", r"\* What went wrong:\n(?:Execution failed for task .*\n> )?", "error: "),
    ("╰─▶", r"(?m)^ *× .{0,200}\n *╰─▶", "×"),
    ("│ Error: ", r"(?m)^│ (Error: .*)\n(?:│ ?\n|│  .*\n){1,12}│ ", r"\1: "),
    ("│ Error: ", r"(?m)^│ (Error: )", r"\1"),
    ("\n --> ", r"(?m)^([A-Z]{1,5}\d{3,4} .*)\n +--> (\S+)", r"\2: error: \1"),
    ("\n  --> ", r"(?m)^([A-Z]{1,5}\d{3,4} .*)\n +--> (\S+)", r"\2: error: \1"),
    ("^ this test timed out", r"\^ (this test timed out)", r"error: \1"),
    ("Exception in thread", r'Exception in thread "[^"\n]{0,80}" ', ""),
    ("Failed to execute goal", r"Failed to execute goal .{0,200}? on project [\w.-]+: ", ""),
    # pytest marks the source of a syntax error as it marks the error.
    ('  File "', r'(?m)^E +File ".*\n(?:E {5,}.*\n){0,3}', ""),
    # unittest names a test above its traceback, and gives the reason below.
    (
        "-\nTraceback (most",
        r"(?m)^((?:FAIL|ERROR): .*)\n-+\nTraceback .*\n(?: .*\n)++(.+)",
        r"\1 - \2\n\2",
    ),
    # Of a chain of Python's exceptions, the last is the one that was not handled.
    ("\nDuring handling of", r"(?m)^.+\n\nDuring handling of the above exception.*", ""),
    (
        "Traceback (most",
        r'(?m)^(  File ".*\n(?:    .*\n){0,4})(?![\w.]*(?:Error|Exception):)([\w.]+: )',
        r"\1error: \2",
    ),
)


def joined(text: str) -> str:
    for sign, pattern, line in _JOINS:
        if sign in text:
            text = re.sub(pattern, line, text)
    return text
