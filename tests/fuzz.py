"""Fuzz one of our parsers with atheris: `python tests/fuzz.py TARGET -max_total_time=60`. An AkwError is a refusal."""

import contextlib
import itertools
import json
import sys
import tempfile
from datetime import date
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["akw"]):
    from akw import hosts
    from akw.base import files, redaction
    from akw.base.errors import AkwError
    from akw.curation import claims
    from akw.hosts import payloads
    from akw.runbook import checking, rendering
    from akw.search import periods, phrases, query, rows
    from akw.transcripts import sources
    from akw.vault import frontmatter, links, page

    HOSTS = [hosts.load(name) for name in hosts.NAMES]

REPOSITORY = Path(__file__).resolve().parent.parent
SCRATCH = Path(tempfile.mkdtemp(prefix="akw-fuzz-"))


def queries(data):
    parsed = query.parse(text := data.decode(errors="replace"))
    periods.named_in(parsed.text, date(2026, 1, 1))
    claims.compare(text, text[::2])
    for phrase in (*parsed.phrases, *parsed.excluded):
        phrases.matcher(phrase)(phrases.folded(text))


def pages(data):
    parsed = page.parse("2_knowledges/a.md", files.decode(data).text)
    rows.of_page(parsed, 0, 0).text.encode()
    assert page.parse("a.md", frontmatter.set_properties(parsed.text, {"zz": "b"})).get("zz") == "b"


def linked(data):
    resolver = links.Resolver(["a.md", "b/a.md"])
    for link in links.found_in(text := data.decode(errors="replace")):
        assert 0 <= link.start <= link.end <= len(text)
        resolver.resolve(link.target, "b/c.md")


def transcripts(data):
    (file := SCRATCH / "t.jsonl").write_bytes(data)
    for name in ("claude", "codex", "gemini"):
        list(sources.READERS[name].read(str(file), lambda _: None))


def hook_payloads(data):
    for host in HOSTS:
        with contextlib.suppress(AkwError):
            host.parse(payloads.load(data))


def secrets(data):
    redaction.redact(data.decode(errors="replace"))


def runbooks(data):
    (file := SCRATCH / "runbook.yaml").write_bytes(data)
    if not (book := checking.check(str(file))[0]).errors:
        rendering.skill(book, "en"), rendering.mermaid(book)


def read(pattern):
    return [path.read_bytes() for path in sorted(REPOSITORY.glob(pattern)) if path.is_file()]


RECORDED = [line for data in read("tests/fixtures/hosts/**/*.json*") for line in data.splitlines()[:40]]
STEP = {"id": "a", "depends_on": [], "prompt": "{x}", "output": [{"file": "f"}], "quality_check": {"rules": ["r"]}}
TARGETS = {
    "queries": (queries, [b'"a b" -c tag:d [e:f] last March 4, 2026 getUser --x', b"never use npm, 3 weeks ago"]),
    "frontmatter": (pages, read("memory_template/0_configs/templates/*")),
    "links": (linked, [b"[[a#b|c]] ![x](<../a.md#h>) `[[b]]` %% c %%\n```\n[y](a%20b)\n```"]),
    "transcripts": (transcripts, [b"\n".join(pair) for pair in itertools.pairwise(RECORDED)]),
    "payloads": (hook_payloads, RECORDED),
    "redaction": (
        secrets,
        [b'password="a1B2c3d4" x://u:p@h Bearer abc <private>x</private> -----BEGIN PRIVATE KEY-----'],
    ),
    "runbooks": (
        runbooks,
        [
            json.dumps({"name": "a", "description": "d", "steps": [STEP]}).encode(),
            *read("memory_template/**/runbook.yaml"),
        ],
    ),
}

if __name__ == "__main__":
    target, seeds = TARGETS[sys.argv[1]]
    (corpus := SCRATCH / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)

    def one(data):
        with contextlib.suppress(AkwError):
            target(data)

    atheris.Setup(
        [sys.argv[0], str(corpus), "-seed=1", "-timeout=5", f"-artifact_prefix={SCRATCH}/", *sys.argv[2:]], one
    )
    atheris.Fuzz()
