"""What a project's errors add to the start of a session, and how `akw errors` and `akw review` grow with them."""

import json
from functools import partial

from harness import bench, cpu_seconds, medians, report

from akw.vault import episodes

ERRORS_IN_A_SESSION = 5


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:05}")


def add_sessions(home, numbers):
    """Copy one real draft. Two of each copy's errors recur, and the rest are its own."""
    template = min((home.vault / "1_drafts/sessions").rglob("*first*.md"))
    text = template.read_text()
    for number in numbers:
        names = [
            word(place * 20 + number % 20 if place % 2 else 1000 + number * 5 + place)
            for place in range(ERRORS_IN_A_SESSION)
        ]
        callouts = [
            episodes.callout(
                episodes.Episode(
                    1, "pytest", [f"error: no module {name}"], fix=episodes.Fix(ran=[f"pip install {name}"])
                )
            )
            for name in names
        ]
        copy = text.replace("the-template", f"session-{number}") + "\n" + "\n\n".join(callouts) + "\n"
        template.with_name(f"2026-01-01-copy-{number}.md").write_text(copy)


def main():
    with bench() as home:
        home.hook("the-template", "UserPromptSubmit", prompt="Run the first checks")
        home.hook("the-template", "SessionEnd")

        def start(errors):
            (home.data / "config.json").write_text(json.dumps({"errors": errors}))
            return home.hook("new", "SessionStart", source="startup")

        times = []
        for numbers in (range(200), range(200, 2_000)):
            add_sessions(home, numbers)
            home.akw("reindex")
            home.akw("review")
            assert "What worked" in start(True)
            actions = {"without": partial(start, False), "with": partial(start, True)}
            actions |= {name: partial(home.akw, name) for name in ("errors", "review")}
            actions["pasted"] = partial(home.akw, "errors", "error: no module aaacb")
            taken = medians(actions, rounds=5, timer=cpu_seconds)
            times.append(taken)
            what = f"session start with {numbers.stop * ERRORS_IN_A_SESSION:,} errors, over one with errors off"
            report(what, taken["with"] / taken["without"], 1.2, detail=f"{taken['with']:.2f} s")
        for name in ("errors", "pasted", "review"):
            growth = times[1][name] / times[0][name]
            report(f"{name}, with ten times the errors", growth, 10, detail=f"{times[1][name]:.2f} s")


if __name__ == "__main__":
    main()
