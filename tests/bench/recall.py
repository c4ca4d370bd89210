"""How often recall points to the right note, and how often it speaks up on an everyday prompt.

The notes are in the vault, and then in a source. Last, or alone with `--speed`, it times real prompts.
"""

import random
import shutil
import statistics
import sys
import time
from functools import partial

import corpus
from harness import HOOK_FLOOR, REPOSITORY, SHARED, bench, notes_queries, report, seconds
from recall_replay import SESSIONS, first_prompt, prompts_in

from akw.briefing import request

TARGET = 2.2
TIMED_PROMPTS = 61
LONG_PROMPT = 1_000
TYPING_TIME = 1  # Seconds between turns.


def recalled(home, prompt):
    """What the hook adds to a prompt. Each prompt has a project of its own, so that no earlier one is recalled."""
    name = f"p{abs(hash(prompt))}"
    home.environment["AKW_PROJECT"] = name
    return home.hook(name, "UserPromptSubmit", prompt=prompt)


def quality(home):
    answers = [(recalled(home, each["query"]), each["relevant"]) for each in notes_queries()]
    right = sum(any(path in text for path in relevant) for text, relevant in answers)
    print(f"note queries: fired on {sum(bool(text) for text, _ in answers)} of {len(answers)}, rightly on {right}")
    prompts = (REPOSITORY / "tests/fixtures/everyday-prompts.txt").read_text().splitlines()
    fired = [prompt for prompt in prompts if recalled(home, prompt)]
    report(f"fired on {len(prompts)} everyday prompts", 100 * len(fired) / len(prompts), 5, "%", detail=str(fired))


def on_real_prompts(home):
    """The real sessions' projects have little to do with the notes, so nearly every pointer is noise."""
    prompts = [prompt.text for prompt in map(first_prompt, SESSIONS.glob("*/*.jsonl")) if prompt]
    fired = sum("source://" in recalled(home, prompt) for prompt in prompts)
    report(f"fired on {len(prompts)} real first prompts", 100 * fired / len(prompts), 5, "%")


def real_prompts():
    """Some of the prompts that recall searches for, each with its project. They run from a few words to whole plans."""
    typed = [prompt for file in sorted(SESSIONS.glob("*/*.jsonl")) for prompt in prompts_in(file)]
    searched = [prompt for prompt in typed if request.is_worth_a_search(prompt.text)]
    return random.Random(1).sample(searched, TIMED_PROMPTS)


def timed_turns(home, session, project_of):
    """Hold a session. Yields each prompt's length, and its hook's time in hook floors."""
    for number, prompt in enumerate(real_prompts()):
        project = home.environment["AKW_PROJECT"] = project_of(prompt)
        hook = partial(home.hook, f"{session}-{project}", prompt_id=str(number))
        floor = seconds(lambda: home.run(HOOK_FLOOR))
        yield len(prompt.text), seconds(partial(hook, "UserPromptSubmit", prompt=prompt.text)) / floor
        hook("Stop", last_assistant_message=corpus.prose(random.Random(number), 1000))
        home.akw("search", "the draft", "--include-current")  # This writes the running session's draft.
        time.sleep(TYPING_TIME)


def speed(home, project_of):
    alone = [floors for _, floors in timed_turns(home, "alone", project_of)]
    print(f"       without the watch: {statistics.median(alone):.3g} hook floors")
    with home.watching():
        turns = list(timed_turns(home, "watched", project_of))
    report("a real prompt, with the watch", statistics.median(floors for _, floors in turns), TARGET)
    long = [floors for chars, floors in turns if chars >= LONG_PROMPT]
    report(f"those of {LONG_PROMPT:,} characters or more", statistics.median(long), TARGET)


def speeds():
    with bench() as home:
        print("On the real sessions")
        home.akw("import", SESSIONS)
        speed(home, lambda prompt: prompt.project)
    with bench() as home:
        print("On 13,000 pages")
        corpus.fill(home.vault, 13_000)
        home.akw("reindex")
        speed(home, lambda _: "shop")


def qualities():
    with bench() as home:
        print("In the vault")
        shutil.copytree(SHARED / "notes/pages", home.vault / "2_knowledges", dirs_exist_ok=True)
        home.akw("reindex")
        quality(home)
    with bench() as home:
        print("In a source")
        home.akw("source", "add", SHARED / "notes/pages")
        quality(home)
        on_real_prompts(home)


if __name__ == "__main__":
    if "--speed" not in sys.argv:
        qualities()
    speeds()
