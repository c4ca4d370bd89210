"""How useful recall's pointers are on real first prompts.

The public sessions are replayed in date order. Each first prompt meets a vault of the sessions that had ended by then,
with the clock at that time. `recall_labels.tsv` says what each pointer is worth, by pairs of session ids.
It is model-labelled. `--list` prints each prompt's pointers, so that new ones can be labelled.
"""

import csv
import json
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from harness import SHARED, bench, report

from akw.base import clock
from akw.base.locations import Locations
from akw.briefing.recall import recall
from akw.briefing.session_start import brief_session
from akw.capture import recorder
from akw.hosts.event import START, Event
from akw.workspace import Stores, Workspace, agent_actor

SESSIONS = SHARED / "sessions/sessions"
LABELS = Path(__file__).with_name("recall_labels.tsv")
ID_CHARS = 8
NOT_TYPED = ("<command-", "<local-command-", "[Request interrupted")


@dataclass
class Prompt:
    """A prompt as the host sent it, and the sessions that its agent was told of."""

    at: str
    project: str
    session: str
    text: str
    briefed: tuple[str, ...] = ()
    pointed: tuple[str, ...] = ()


@dataclass
class Draft:
    ended: str
    session: str
    path: str
    text: str


def first_prompt(transcript):
    return next(prompts_in(transcript), None)


def prompts_in(transcript):
    for line in transcript.read_text().splitlines():
        row = json.loads(line)
        if row.get("type") != "user" or row.get("isMeta") or row.get("isCompactSummary"):
            continue
        content = row["message"]["content"]
        text = content if isinstance(content, str) else "\n\n".join(block.get("text", "") for block in content)
        if text.strip() and not text.startswith(NOT_TYPED):
            yield Prompt(clock.normalise(row["timestamp"]), transcript.parent.name, transcript.stem[:ID_CHARS], text)


def imported_drafts():
    """The draft of every session, oldest first. Each is put in its repository's project, whatever folder it ran in."""
    projects = {transcript.stem[:ID_CHARS]: transcript.parent.name for transcript in SESSIONS.glob("*/*.jsonl")}
    drafts = []
    with bench() as home:
        home.akw("import", SESSIONS)
        for file in home.vault.glob("1_drafts/sessions/*/*.md"):
            text = file.read_text()
            session = re.search(r'(?m)^session_id: "?(.+)', text)[1][:ID_CHARS]
            ended = re.search(r'(?m)^segment_end_at: "?([^"\n]+)', text)[1]
            text = re.sub(r"(?m)^project: .*\nproject_id: .*", f"project: {projects[session]}", text, count=1)
            drafts.append(Draft(ended, session, f"1_drafts/sessions/{projects[session]}/{file.name}", text))
    return sorted(drafts, key=lambda draft: draft.ended)


def replay(drafts):
    """Yield each first prompt, with what the briefing gave and what recall pointed to."""
    prompts = filter(None, map(first_prompt, SESSIONS.glob("*/*.jsonl")))
    session_of = {draft.path: draft.session for draft in drafts}
    waiting = list(drafts)
    with bench() as home:
        locations = Locations.find(str(home.data))
        stores = Stores(locations)
        for prompt in sorted(prompts, key=lambda prompt: prompt.at):
            while waiting and waiting[0].ended <= prompt.at and waiting[0].session != prompt.session:
                draft = waiting.pop(0)
                (home.vault / draft.path).parent.mkdir(parents=True, exist_ok=True)
                (home.vault / draft.path).write_text(draft.text)
            clock.now = lambda at=prompt.at: at
            os.environ["AKW_PROJECT"] = prompt.project
            folder = str(home.project)
            actor = agent_actor("claude", prompt.session)
            with Workspace(locations, actor=actor, folder=folder, stores=stores) as space:
                start = Event(START, "claude", prompt.session, folder=folder, project=prompt.project)
                recorder.capture(locations, space.settings, start, wait=1)
                briefing = brief_session(space, opening=False).text
                pointers = recall(space, prompt.text, in_session=True).pointers
            prompt.briefed = tuple(session for path, session in session_of.items() if path in briefing)
            prompt.pointed = tuple(session_of[hit.path] for hit in pointers)
            yield prompt
        stores.close()


def score(name, prompts, labels):
    """Print what the pointers were worth. A helpful session counts as given if the briefing or recall gave it."""
    pointers = [(prompt, session) for prompt in prompts for session in prompt.pointed]
    worth = Counter(labels.get((prompt.session, session), "unlabelled") for prompt, session in pointers)
    repeated = sum(session in prompt.briefed for prompt, session in pointers)
    given = {(prompt.session, session) for prompt in prompts for session in prompt.briefed + prompt.pointed}
    asked = {prompt.session for prompt in prompts}
    helpful = {pair for pair, label in labels.items() if label == "helpful" and pair[0] in asked}
    helped = {session for session, _ in helpful & given}
    print(f"{name}: {len(pointers)} pointers on {len(prompts)} prompts, {dict(worth)}; {repeated} repeat the briefing")
    print(f"       helpful sessions given: {len(helpful & given)} of {len(helpful)}, to {len(helped)} prompts")
    report("noise or unlabelled", 100 * (worth["noise"] + worth["unlabelled"]) / max(len(pointers), 1), 16.6, "%")


def main():
    with LABELS.open() as rows:
        labels = {(row["prompt"], row["pointer"]): row["label"] for row in csv.DictReader(rows, delimiter="\t")}
    prompts = list(replay(imported_drafts()))
    if "--list" in sys.argv:
        for prompt in prompts:
            print(prompt.session, "briefed:", *prompt.briefed, "pointed:", *prompt.pointed)
    for project in sorted({prompt.project for prompt in prompts}):
        score(project, [prompt for prompt in prompts if prompt.project == project], labels)
    score("all", prompts, labels)


if __name__ == "__main__":
    main()
