"""Fuzz one of our parsers with atheris: `python tests/fuzz.py TARGET -max_total_time=60`. An AkwError is a refusal."""

import contextlib
import copy
import json
import random
import sys
import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

import atheris
import yaml

with atheris.instrument_imports(include=["akw"]):
    from akw import hosts
    from akw.base import dates, files
    from akw.base.errors import AkwError
    from akw.capture import draft_text, privacy, recorder
    from akw.hosts import payloads, transcript
    from akw.index.row import row_of
    from akw.journal import database, sessions
    from akw.markdown import frontmatter, links
    from akw.markdown.page import parse_page
    from akw.redaction.patterns import PATTERNS
    from akw.redaction.redact import redact, redact_in_place
    from akw.review import claims
    from akw.runbook import check, mermaid, skill_text
    from akw.search import query

    HOOKS = [hosts.load_hooks(name) for name in hosts.names_with(hosts.HOOKS)]
    READERS = [hosts.load_history(name) for name in hosts.names_with(hosts.HISTORY)]

REPOSITORY = Path(__file__).resolve().parent.parent
HOST_FILES = "tests/fixtures/hosts"
SCRATCH = Path(tempfile.mkdtemp(prefix="akw-fuzz-"))
JOURNAL = database.in_memory()
SECRET = "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0Ga"
ODD_VALUES = [None, True, 0, -1, 1e13, 1e400, "", " ", "\0", "\ud83d", "9999-12-31T23:59:59-23:00", [], [[]], [{}], {}]


class Target(NamedTuple):
    run: Callable
    seeds: list[bytes]
    mutator: Callable | None = None


def queries(data):
    text = data.decode(errors="replace")
    parsed = query.parse(text)
    dates.periods_in(parsed.text, date(2026, 1, 1))
    claims.compare(text, text[::2])
    for phrase in (*parsed.phrases, *parsed.excluded):
        query.phrase_matcher(phrase)(query.folded_for_phrases(text))


def pages(data):
    """Setting a property changes nothing else."""
    before = parse_page("2_knowledges/a.md", files.decode(data).text)
    row_of(before, 0, 0).text.encode()
    after = parse_page("a.md", frontmatter.set_properties(before.text, {"zz": "b"}))
    assert (after.properties, after.body) == (before.properties | {"zz": "b"}, before.body)


def linked(data):
    resolver = links.Resolver(["a.md", "b/a.md"])
    text = data.decode(errors="replace")
    for link in links.found_in(text):
        assert 0 <= link.start <= link.end <= len(text)
        resolver.resolve(link.target, "b/c.md")


def transcripts(data):
    for reader in READERS:
        file = SCRATCH / f"transcript{reader.FILES.suffixes[0]}"
        file.write_bytes(data)
        with contextlib.suppress(AkwError):
            for turn in transcript.turns(reader.read(str(file), lambda _: None)):
                entries = [entry.as_list() for entry in privacy.scrub_entries(turn.entries)]
                json.dumps(entries, ensure_ascii=False).encode()


def hook_payloads(data):
    """A payload is taken all the way to a draft, which must read back as a page with no links."""
    JOURNAL.execute("BEGIN")
    try:
        for hooks in HOOKS:
            with contextlib.suppress(AkwError):
                if event := hooks.parse(payloads.load(data)):
                    privacy.scrub(event)
                    recorder.apply(JOURNAL, event)
        for segment in sessions.every(JOURNAL):
            draft = parse_page("a.md", draft_text.compose(segment, sessions.turns(JOURNAL, segment.id)))
            assert not draft.fault
            assert not list(links.found_in(draft.body))
    finally:
        JOURNAL.rollback()


def secrets(data):
    """A key goes whatever stands around it."""
    text = data.decode(errors="replace")
    assert SECRET not in redact(f"{text[: len(text) // 2]} {SECRET} {text[len(text) // 2 :]}")
    assert redact_in_place(text).count("\n") == text.count("\n")


def runbooks(data):
    file = SCRATCH / "runbook.yaml"
    file.write_bytes(data)
    book, _ = check.check(str(file))
    if not book.errors:
        skill_text.skill(book, "en")
        mermaid.flowchart(book)


def mutated_json(data, limit, seed):
    """Change one value in one line, most of the time, since bytes changed at random are seldom JSON."""
    chance = random.Random(seed)
    lines = data.split(b"\n")
    number = chance.randrange(len(lines))
    try:
        value = json.loads(lines[number])
        places = list(places_in(value))
    except (ValueError, RecursionError):
        places = []
    if not places or chance.random() < 0.2:
        return atheris.Mutate(data, limit)
    holder, key = chance.choice(places)
    other, other_key = chance.choice(places)
    if isinstance(holder[key], str) and chance.random() < 0.6:
        holder[key] = atheris.Mutate(holder[key].encode(errors="replace"), 400).decode(errors="replace")
    else:
        holder[key] = copy.deepcopy(chance.choice([*ODD_VALUES, other[other_key]]))
    lines[number] = json.dumps(value).encode()
    return b"\n".join(lines)[:limit]


def places_in(value):
    """Every place in a JSON value, as its holder and its key."""
    if isinstance(value, dict):
        keys = list(value)
    elif isinstance(value, list):
        keys = range(len(value))
    else:
        return
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def read(pattern):
    return [path.read_bytes() for path in sorted(REPOSITORY.glob(pattern)) if path.is_file()]


def recorded_payloads():
    recordings = read(f"{HOST_FILES}/*-hooks.jsonl") + read(f"{HOST_FILES}/claude-headless.jsonl")
    lines = [line for data in recordings for line in data.splitlines()]
    marked_up = {"prompt": "# a [[b]] `c` <i> %%d%%\n```js\n[e](f)\n```\n> - | g |\n---", "session_id": "s"}
    return [*lines, json.dumps(marked_up | {"hook_event_name": "UserPromptSubmit"}).encode()]


def recorded_transcripts():
    histories = [
        data.splitlines() for name in ("*transcript*", "*rollout*", "*chat*") for data in read(f"{HOST_FILES}/{name}")
    ]
    stretches = [b"\n".join(lines[at : at + 4]) for lines in histories for at in range(0, len(lines), 2)]
    return [*stretches, *(json.dumps(json.loads(data)).encode() for data in read(f"{HOST_FILES}/*.json"))]


def example_runbooks():
    step = {"id": "a", "depends_on": [], "prompt": "{x}", "output": [{"file": "f"}], "quality_check": {"rules": ["r"]}}
    each = {"id": "b", "depends_on": ["a"], "type": "script", "command": "echo {item}", "input": [{"from_step": "a"}]}
    each["parallel"] = {"enabled": True, "item_key": "k"}
    loop = {"id": "c", "depends_on": ["b"], "type": "loop", "goal": "g", "condition": "y", "body": [step]}
    book = {
        "name": "a",
        "description": "d",
        "input_params": [{"name": "x", "type": "string"}],
        "steps": [step, each, loop],
    }
    return [json.dumps(book).encode(), yaml.safe_dump(book).encode(), *read("memory_template/**/runbook.yaml")]


QUERY_SEEDS = [b'"a b" -c tag:d [e:f] last March 4, 2026 getUser --x', b"never use npm, 3 weeks ago"]
LINK_SEEDS = [b"[[a#b|c]] ![x](<../a.md#h>) `[[b]]` %% c %%\n```\n[y](a%20b)\n```"]
SECRET_SEEDS = ["".join(each.example).encode() for each in PATTERNS] + [b"<private>x</private>"]
TARGETS = {
    "queries": Target(queries, QUERY_SEEDS),
    "frontmatter": Target(pages, read("memory_template/0_configs/templates/*")),
    "links": Target(linked, LINK_SEEDS),
    "transcripts": Target(transcripts, recorded_transcripts(), mutated_json),
    "payloads": Target(hook_payloads, recorded_payloads(), mutated_json),
    "redaction": Target(secrets, SECRET_SEEDS),
    "runbooks": Target(runbooks, example_runbooks(), mutated_json),
}


def fuzz(target, more_options):
    corpus = SCRATCH / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(target.seeds):
        (corpus / str(number)).write_bytes(seed)

    def run_once(data):
        with contextlib.suppress(AkwError):
            target.run(data)

    options = [str(corpus), "-seed=1", "-timeout=5", f"-artifact_prefix={SCRATCH}/", *more_options]
    mutation = {"custom_mutator": target.mutator} if target.mutator else {}
    atheris.Setup([sys.argv[0], *options], run_once, **mutation)
    atheris.Fuzz()


if __name__ == "__main__":
    fuzz(TARGETS[sys.argv[1]], sys.argv[2:])
