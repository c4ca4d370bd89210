"""Fuzz one of our parsers with atheris: `python tests/fuzz.py TARGET -max_total_time=60`. An AkwError is a refusal."""

import contextlib
import copy
import json
import random
import sys
import tempfile
from datetime import date
from pathlib import Path

import atheris
import yaml

with atheris.instrument_imports(include=["akw"]):
    from akw.curation import claims
    from akw.transcripts import sources, steps

    from akw import hosts
    from akw.base import files, redaction
    from akw.base.errors import AkwError
    from akw.capture import composing, privacy, recorder
    from akw.hosts import payloads
    from akw.journal import database, sessions
    from akw.runbook import checking, mermaid, rendering
    from akw.search import periods, phrases, query, rows
    from akw.vault import frontmatter, links, page

    HOSTS = [hosts.load(name) for name in hosts.NAMES]

REPOSITORY = Path(__file__).resolve().parent.parent
SCRATCH = Path(tempfile.mkdtemp(prefix="akw-fuzz-"))
JOURNAL = database.in_memory()
SECRET = "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0Ga"
ODD_VALUES = [None, True, 0, -1, 1e13, 1e400, "", " ", "\0", "\ud83d", "9999-12-31T23:59:59-23:00", [], [[]], [{}], {}]


def queries(data):
    parsed = query.parse(text := data.decode(errors="replace"))
    periods.named_in(parsed.text, date(2026, 1, 1))
    claims.compare(text, text[::2])
    for phrase in (*parsed.phrases, *parsed.excluded):
        phrases.matcher(phrase)(phrases.folded(text))


def pages(data):
    """Setting a property changes nothing else."""
    before = page.parse("2_knowledges/a.md", files.decode(data).text)
    rows.of_page(before, 0, 0).text.encode()
    after = page.parse("a.md", frontmatter.set_properties(before.text, {"zz": "b"}))
    assert (after.properties, after.body) == (before.properties | {"zz": "b"}, before.body)


def linked(data):
    resolver = links.Resolver(["a.md", "b/a.md"])
    for link in links.found_in(text := data.decode(errors="replace")):
        assert 0 <= link.start <= link.end <= len(text)
        resolver.resolve(link.target, "b/c.md")


def transcripts(data):
    for name, reader in sources.READERS.items():
        (file := SCRATCH / ("t.json" if name == "opencode" else "t.jsonl")).write_bytes(data)
        with contextlib.suppress(AkwError):
            for turn in steps.turns(reader.read(str(file), lambda _: None)):
                json.dumps(
                    [entry.as_list() for entry in privacy.scrub_entries(turn.entries)], ensure_ascii=False
                ).encode()


def hook_payloads(data):
    """All the way to a draft, which must read back as a page with no links."""
    JOURNAL.execute("BEGIN")
    try:
        for host in HOSTS:
            with contextlib.suppress(AkwError):
                if event := host.parse(payloads.load(data)):
                    privacy.scrub(event)
                    recorder.apply(JOURNAL, event)
        for segment in sessions.every(JOURNAL):
            draft = page.parse("a.md", composing.compose(segment, sessions.turns(JOURNAL, segment.id)))
            assert not draft.fault
            assert not list(links.found_in(draft.body))
    finally:
        JOURNAL.rollback()


def secrets(data):
    """A key goes whatever stands around it."""
    text = data.decode(errors="replace")
    assert SECRET not in redaction.redact(f"{text[: len(text) // 2]} {SECRET} {text[len(text) // 2 :]}")
    assert redaction.redact_in_place(text).count("\n") == text.count("\n")


def runbooks(data):
    (file := SCRATCH / "runbook.yaml").write_bytes(data)
    if not (book := checking.check(str(file))[0]).errors:
        rendering.skill(book, "en"), mermaid.flowchart(book)


def mutated_json(data, limit, seed):
    """Bytes changed at random are seldom JSON, so most mutations change one value in one line."""
    chance, lines = random.Random(seed), data.split(b"\n")
    try:
        places = list(places_in(value := json.loads(lines[at := chance.randrange(len(lines))])))
    except (ValueError, RecursionError):
        places = []
    if not places or chance.random() < 0.2:
        return atheris.Mutate(data, limit)
    (holder, key), (other, other_key) = chance.choice(places), chance.choice(places)
    if isinstance(holder[key], str) and chance.random() < 0.6:
        holder[key] = atheris.Mutate(holder[key].encode(errors="replace"), 400).decode(errors="replace")
    else:
        holder[key] = copy.deepcopy(chance.choice([*ODD_VALUES, other[other_key]]))
    return b"\n".join([*lines[:at], json.dumps(value).encode(), *lines[at + 1 :]])[:limit]


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def read(pattern):
    return [path.read_bytes() for path in sorted(REPOSITORY.glob(pattern)) if path.is_file()]


def recorded_payloads():
    lines = (
        line
        for name in ("*-hooks", "claude-headless")
        for data in read(f"{HOST_FILES}/{name}.jsonl")
        for line in data.splitlines()
    )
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


HOST_FILES = "tests/fixtures/hosts"
TARGETS = {
    "queries": (queries, [b'"a b" -c tag:d [e:f] last March 4, 2026 getUser --x', b"never use npm, 3 weeks ago"], None),
    "frontmatter": (pages, read("memory_template/0_configs/templates/*"), None),
    "links": (linked, [b"[[a#b|c]] ![x](<../a.md#h>) `[[b]]` %% c %%\n```\n[y](a%20b)\n```"], None),
    "transcripts": (transcripts, recorded_transcripts(), mutated_json),
    "payloads": (hook_payloads, recorded_payloads(), mutated_json),
    "redaction": (
        secrets,
        ["".join(each.example).encode() for each in redaction.PATTERNS] + [b"<private>x</private>"],
        None,
    ),
    "runbooks": (runbooks, example_runbooks(), mutated_json),
}

if __name__ == "__main__":
    target, seeds, mutator = TARGETS[sys.argv[1]]
    (corpus := SCRATCH / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)

    def one(data):
        with contextlib.suppress(AkwError):
            target(data)

    options = [str(corpus), "-seed=1", "-timeout=5", f"-artifact_prefix={SCRATCH}/", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], *options], one, **({"custom_mutator": mutator} if mutator else {}))
    atheris.Fuzz()
