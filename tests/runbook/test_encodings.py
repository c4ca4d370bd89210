"""A runbook, prompt file or schema that is not UTF-8 is a fault. It is never read by guessing."""

import json

import pytest
from runbook_support import write_runbook

SOURCES = {
    "runbook.yaml": """\
name: demo
description: A café
steps:
  - {id: a, depends_on: [], prompt_file: prompt.md, output: [{file: a.json, schema: schema.json}]}
  - {id: b, depends_on: [a], prompt_file: prompt.md}
""",
    "prompt.md": "Go out.\n\nVisit the café.\n",
    "schema.json": '{\n"$ref": "part.json",\n"type": "object",\n"title": "café"}',
    "part.json": '{"title": "café"}',
}


def write_sources(home, encodings):
    (home.project / "demo").mkdir()
    for name, text in SOURCES.items():
        (home.project / "demo" / name).write_bytes(text.encode(encodings.get(name, "utf-8")))


@pytest.mark.parametrize(
    ("name", "encoding", "line", "what"),
    [
        ("runbook.yaml", "cp1252", 2, "runbook"),
        ("prompt.md", "cp1252", 3, "prompt file"),
        ("schema.json", "cp1252", 4, "schema"),
        ("part.json", "cp1252", 1, "schema"),
        ("prompt.md", "utf-16-le", 1, "prompt file"),
        ("runbook.yaml", "utf-32", 1, "runbook"),
    ],
)
def test_the_fault_names_the_file_the_line_and_the_cause(home, akw, name, encoding, line, what):
    write_sources(home, {name: encoding})

    (fault,) = home.json("runbook", "check", "demo", code=1)["errors"]

    assert home.project / fault["file"] == home.project / "demo" / name
    assert (fault["line"], fault["message"]) == (line, f"The {what} is not UTF-8.")
    for command in (["compile", "-o", "out"], ["compile"], ["start"], ["graph"]):
        said = akw("runbook", *command, "demo", code=1).stderr
        assert f"{name}:{line}: The {what} is not UTF-8. Save it as UTF-8" in said
    assert not (home.project / "out").exists()
    assert not list(home.data.rglob("demo"))


def test_utf16_with_no_mark_is_a_fault_even_if_all_of_it_is_ascii(home):
    write_sources(home, {})
    (home.project / "demo/prompt.md").write_bytes("Go out.".encode("utf-16-le"))

    (fault,) = home.json("runbook", "check", "demo", code=1)["errors"]

    assert fault["message"] == "The prompt file is not UTF-8."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_no_fault(home, akw, encoding):
    write_sources(home, dict.fromkeys(SOURCES, encoding))

    (step,) = home.json("runbook", "start", "demo")["steps"]

    assert step["prompt"] == "Go out.\n\nVisit the café."


def test_a_real_replacement_character_is_no_fault(home):
    write_sources(home, {})
    (home.project / "demo/prompt.md").write_bytes("Look for \ufffd in the log.".encode())

    assert home.json("runbook", "check", "demo")["valid"]


def test_a_script_is_copied_in_any_encoding_and_can_be_compiled_again(home, akw):
    file = write_runbook(home, "  - {id: a, depends_on: [], type: script, command: sh greet.sh}\n")

    for content in (b"echo caf\xe9\n", b"echo th\xe9\n"):
        (home.project / "greet.sh").write_bytes(content)
        folder = home.vault / home.json("runbook", "compile", file)["path"]
        assert (folder / "greet.sh").read_bytes() == content


def test_items_are_not_read_from_a_file_that_is_not_utf8(home, akw):
    steps = """\
  - {id: a, depends_on: [], prompt: p, output: [{file: a.json}]}
  - {id: b, depends_on: [a], prompt: "{item}", input: [{file: a.json}], parallel: {enabled: true, item_key: name}}
"""
    akw("runbook", "start", write_runbook(home, steps))
    (home.project / "a.json").write_bytes(json.dumps(["café"], ensure_ascii=False).encode("cp1252"))

    assert "a.json is not UTF-8 (see line 1)" in akw("runbook", "done", "a", code=1).stderr
