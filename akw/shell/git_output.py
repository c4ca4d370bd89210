"""Leaving out the commit messages and changes that git shows. They may tell of errors, but none was met."""

import re

_SHOWN = (
    r"(?m)^commit [0-9a-f]{7,}.*\n(?:\w+: .*\n)++(?:\n|    .*\n)*+"
    r"|^@@ .*\n(?:[-+ \\].*\n)*+"
    r"|^(?:[*|] )*+(?:\[\S+ (?:\(root-commit\) )?)?[0-9a-f]{7,40}\]? .*\n"
)


def without_history(output: str) -> str:
    return re.sub(_SHOWN, "", output + "\n")
