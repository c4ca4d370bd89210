"""The faults that `akw runbook check` finds."""

import pytest
from runbook_support import errors_in, write_runbook
from support import shared


def record(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("bad-schema-ref", "nonexistent.schema.json does not exist"),
        ("cycle", "cycle"),
        ("duplicate-id", "duplicate"),
        ("empty-condition", "empty `condition`"),
        ("missing-item-key", "item_key"),
        ("missing-prompt", "neither `prompt`"),
    ],
)
def test_the_invalid_ones_are_refused_for_one_reason(home, name, reason):
    file = shared(f"data/runbook/fixtures/invalid/{name}.yaml")
    ((_, said),) = errors_in(home, file)

    assert reason in said
    home.akw("runbook", "compile", file, "-o", "out", code=1)
    assert not (home.project / "out").exists()


def test_all_faults_are_reported_at_once(home):
    steps = """\
  - {id: a, depends_on: [], prompt: "Visit {hots}", quality_chek: {}}
  - {id: b, depends_on: [a], prompt_file: ../secret.md, output: [{file: /etc/x}]}
  - id: loop
    type: loop
    goal: g
    depends_on: [b]
    body:
      - {id: c, depends_on: [nope], prompt: p, input: [{file: never.json}]}
      - {id: d, depends_on: [], type: script, command: "awk '{print}' ${HOME}", parallel: {max_instances: 0}}
"""
    found = errors_in(home, write_runbook(home, steps, "input_params: [{name: host, type: string}]\n"))

    expected = [(5, "mean `quality_check`"), (5, "mean `host`"), (6, "outside the run's"), (6, "outside the runbook's")]
    expected += [(12, "`nope`"), (12, "never.json"), (13, "max_instances")]
    assert len(found) == len(expected)
    assert all(any(line == at and words in said for at, said in found) for line, words in expected)


@pytest.mark.parametrize(
    ("produced", "wanted", "reason"),
    [
        (record(a={"type": "integer"}, b={}), record(a={"type": "number"}), None),
        (record(a={"enum": ["x"]}), record(a={"type": "string", "enum": ["x", "y"]}), None),
        (record(a={"$ref": "#"}), record(a={"$ref": "#"}), None),
        ({"$id": "https://example.org/p.json", "$ref": "c.json"}, record(a={}), None),
        (record(a={}), record(b={}), "$.b is required"),
        (record(a={"type": "number"}), record(a={"type": "integer"}), "$.a must be integer"),
        (record(a={"items": {"enum": [1, 2]}}), record(a={"items": {"enum": [1]}}), "$.a[*] must be one of"),
        ({"type": "object", "oneOf": [record(a={}), record(b={})]}, record(a={}), "$.a is required"),
        ({"$ref": "https://example.org/s.json"}, {}, "does not resolve"),
        ({"$ref": "../outside.json"}, {}, "outside"),
        ({"type": "objekt"}, {}, "not valid"),
    ],
)
def test_the_producers_schema_must_satisfy_the_consumers(home, produced, wanted, reason):
    steps = """\
  - {id: a, depends_on: [], prompt: p, output: [{file: x.json, schema: p.json}]}
  - {id: b, depends_on: [a], prompt: p, input: [{from_step: a, schema: c.json}]}
"""
    file = write_runbook(home, steps, p=produced, c=wanted)

    if reason:
        assert reason in errors_in(home, file)[0][1]
    else:
        assert home.json("runbook", "check", file)["valid"]


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
        "steps: " + "[" * 5000 + "]" * 5000,
    ],
)
def test_a_bomb_is_refused(home, text):
    file = home.project / "bomb.yaml"
    file.write_text(text)

    assert "limit" in errors_in(home, file)[0][1]
