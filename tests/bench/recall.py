"""How often recall points to the right note, and how often it speaks up on an everyday prompt.

The notes are in the vault, and then in a source.
"""

import shutil

import corpus
from harness import HOOK_FLOOR, REPOSITORY, SEARCH_FLOOR, SHARED, bench, medians, notes_queries, report
from recall_replay import SESSIONS, first_prompt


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


def speed(home):
    corpus.fill(home.vault, 13_000)
    home.akw("reindex")
    actions = {
        "the hook floor": lambda: home.run(HOOK_FLOOR),
        "the search floor": lambda: home.run(SEARCH_FLOOR),
        "an everyday prompt": lambda: home.hook("live", "UserPromptSubmit", prompt="run the tests"),
        "a prompt that is searched": lambda: home.hook("live", "UserPromptSubmit", prompt=corpus.QUERIES[1]),
    }
    print({name: f"{taken * 1000:.0f} ms" for name, taken in medians(actions).items()})
    with home.watching():
        print("with watch:", {name: f"{taken * 1000:.0f} ms" for name, taken in medians(actions).items()})


def main():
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
    with bench() as home:
        speed(home)


if __name__ == "__main__":
    main()
