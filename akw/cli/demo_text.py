"""How `akw demo` and `akw setup` print the demo."""

from akw.cli import output
from akw.cli.findings_text import SCREEN, WIDTH
from akw.install.demo import Demo

_INDENT = "   "


def lines(shown: Demo, *, room: int = SCREEN) -> list[str]:
    """The loop in four steps, each with what akw really answered. They are set apart if there is room."""
    steps = {
        "Say it once, in passing": [f"You: {shown.said}"],
        "Approve it with one key, in `akw review`": shown.offered,
        "It is kept: the next agent is briefed, and stopped if it tries anyway": shown.refusal,
        "When an error comes back, the agent is told what mended it": shown.error_note,
    }
    blocks = [["A made-up example, run just now through the real hooks in a scratch folder:"]]
    for number, (title, answer) in enumerate(steps.items(), 1):
        quoted = [_INDENT + output.fitted(line, WIDTH - len(_INDENT)) for line in answer]
        blocks.append([output.bold(f"{number}. {title}"), *quoted])
    spaced = [line for block in blocks for line in [*block, ""]]
    return spaced if len(spaced) <= room else [*filter(None, spaced), ""]
