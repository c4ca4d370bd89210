import json
import re
import subprocess
import sys

import jsonschema
import pytest
import skills_ref
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AGENT, REPOSITORY, shared

from akw.runbook import placeholders
from akw.runbook.helpers import validate_schema

EXAMPLE = REPOSITORY / "memory_template/0_configs/runbooks/upgrade-dependencies"
VALID = {
    "fixtures/all-types": "intro fetch-data process",
    "fixtures/branch": "scan healthy unhealthy",
    "fixtures/loop": "setup fix_loop discover fix verify report",
    "fixtures/no-checkpoint": "step1",
    "fixtures/parallel": "init process_a process_b process_c aggregate",
    "fixtures/simple-3-step": "scan classify recommend",
    "examples/fix-loop": "fix_loop run_tests fix present",
    "examples/hermes-tweet-approval": "install read_context approval_packet",
    "examples/host-health-loop": "inspect fix_loop select_issue plan_action approve execute re_inspect generate_report",
    "examples/restart-nginx": "restart verify",
}


def write(home, steps, head="", **schemas):
    for name, schema in schemas.items():
        (home.project / f"{name}.json").write_text(json.dumps(schema))
    (file := home.project / "runbook.yaml").write_text(f"name: demo\ndescription: A --- demo\n{head}steps:\n{steps}")
    return file


def faults(home, file):
    return [
        (each["line"], each["message"] + each["suggestion"])
        for each in home.json("runbook", "check", file, code=1)["errors"]
    ]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("folder", "order"), VALID.items())
def test_the_public_runbooks_compile_into_valid_skills(home, folder, order, language):
    done = home.json(
        "runbook", "compile", shared(f"data/runbook/{folder}/runbook.yaml"), "-o", "out", "--lang", language
    )
    bundle = home.project / done["path"]

    assert skills_ref.validate(bundle) == []
    assert re.findall(r"(?m)^#+ (?:Step|步骤) [\d.]+(?:: |：)(.*)", (bundle / "SKILL.md").read_text()) == order.split()
    assert home.json("runbook", "check", bundle)["valid"]
    assert (bundle / "scripts").exists() == any(name in folder for name in ("simple", "host", "nginx"))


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
    ((_, said),) = faults(home, file)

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
    found = faults(home, write(home, steps, "input_params: [{name: host, type: string}]\n"))

    expected = [(5, "mean `quality_check`"), (5, "mean `host`"), (6, "outside the run's"), (6, "outside the runbook's")]
    expected += [(12, "`nope`"), (12, "never.json"), (13, "max_instances")]
    assert len(found) == len(expected)
    assert all(any(line == at and words in said for at, said in found) for line, words in expected)


def record(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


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
    file = write(home, steps, p=produced, c=wanted)

    assert reason in faults(home, file)[0][1] if reason else home.json("runbook", "check", file)["valid"]


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)),
        "steps: " + "[" * 5000 + "]" * 5000,
    ],
)
def test_a_bomb_is_refused(home, text):
    (file := home.project / "bomb.yaml").write_text(text)

    assert "limit" in faults(home, file)[0][1]


def test_a_bundle_is_deterministic_and_keeps_hand_edits(home, akw):
    file = write(home, "  - {id: a, depends_on: [], prompt: One, checkpoint: c}\n")
    folder = home.vault / home.json("runbook", "compile", file, "--domain", "ops")["path"]
    first = {path: path.read_bytes() for path in folder.rglob("*.*")}
    akw("runbook", "compile", file, "--domain", "ops")
    assert (first, home.json("lint"), skills_ref.validate(folder)) == ({x: x.read_bytes() for x in first}, [], [])
    assert home.json("skill", "search", "demo")[0]["path"] == "3_intelligences/skills/ops/demo/SKILL.md"

    write(home, "  - {id: a, depends_on: [], prompt: Two}\n")
    assert [each["rule"] for each in home.json("lint")] == ["stale-bundle"]
    (folder / "SKILL.md").write_text("Mine.")
    assert "edited by hand" in akw("runbook", "compile", file, "--domain", "ops", code=1).stderr
    akw("runbook", "compile", file, "--domain", "ops", "--force")
    assert sorted(path.name for path in folder.iterdir()) == ["SKILL.md", "bundle.json", "runbook.yaml"]


def test_an_agents_bundle_is_a_draft(home, akw):
    assert home.json("runbook", "compile", EXAMPLE, env=AGENT)["path"] == "1_drafts/3_skills/upgrade-dependencies"
    akw("promote", "upgrade-dependencies")

    assert home.json("lint") == []
    assert 's4_2 --> s4_2q{"check fix"}' in akw("runbook", "graph", "upgrade-dependencies").stdout


def test_the_helpers_work_without_any_package(home):
    bundle = home.project / home.json("runbook", "compile", EXAMPLE, "-o", ".")["path"]

    def run(script, *arguments):
        return subprocess.run(
            [sys.executable, "-IS", bundle / "scripts" / script, *arguments], capture_output=True, text=True
        )

    (home.project / "o.json").write_text(json.dumps({"packages": [{"package": "a"}, {"package": "b"}]}))
    checked = run("validate_schema.py", "o.json", bundle / "schemas/outdated.schema.json")
    run("checkpoint.py", "c.jsonl", "done", "a")

    assert (checked.returncode, "$.packages[0]: 'current' is required" in checked.stdout) == (1, True)
    assert json.loads(run("checkpoint.py", "c.jsonl", "pending", "o.json", "package").stdout) == [{"package": "b"}]


_VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 1.0, 2.5, "", "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)
_LEAVES = [{"type": "integer"}, {"type": ["string", "object"]}, {"const": 1}, {"enum": ["a", None]}, {"minimum": 1}]
_LEAVES += [{"required": ["a"]}, {"minLength": 1}, {"maxItems": 1}, {"uniqueItems": True}, {"multipleOf": 2}, False]
_SCHEMAS = st.recursive(
    st.sampled_from(_LEAVES),
    lambda inner: (
        st.dictionaries(st.sampled_from(["not", "items", "contains", "additionalProperties", "if", "then"]), inner)
        | st.dictionaries(st.sampled_from(["oneOf", "anyOf", "allOf", "prefixItems"]), st.lists(inner, min_size=1))
        | st.fixed_dictionaries({"properties": st.fixed_dictionaries({"a": inner})})
    ),
    max_leaves=6,
)


@settings(max_examples=400)
@given(_VALUES, _SCHEMAS)
def test_the_bundled_validator_agrees_with_jsonschema(value, schema):
    any_file = str(EXAMPLE / "schemas/outdated.schema.json")

    assert validate_schema.holds(value, schema, any_file) == jsonschema.Draft202012Validator(schema).is_valid(value)


@pytest.mark.parametrize(
    "form", ["{x}", "'{x}'", '"{x}"', '"$(printf %s {x})"', "\"$(printf %s '{x}')\"", "'\\'\"\"''{x}"]
)
def test_a_value_stays_text_in_a_command(form):
    value = 'a b\'; "$(echo no)" `echo no` \\ {x} #'
    command = placeholders.filled_command(f"# it's a comment\nprintf %s {form}", {"x": value})

    assert subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout.lstrip("\\") == value


def ready(home, *arguments, **options):
    return [
        (step["id"], step["item_key"])[: 1 + bool(step["item_key"])]
        for step in home.json("runbook", *arguments, **options)["steps"]
    ]


def test_a_killed_run_is_finished_by_another_agent(home, akw):
    assert "test_command" in akw("runbook", "start", EXAMPLE, code=1).stderr
    (first,) = home.json("runbook", "start", EXAMPLE, "-p", "test_command=make test", env=AGENT)["steps"]
    assert first["command"] == "sh -c 'make test'"
    assert "not ready" in akw("runbook", "done", "survey", code=1).stderr
    akw("runbook", "done", "baseline")
    packages = [{"package": name, "current": "1", "latest": "2"} for name in "abc"]
    (home.project / "outdated.json").write_text(json.dumps({"packages": [*packages, {"package": 7}]}))
    assert "$.packages[3].package: 7 is not" in akw("runbook", "done", "survey", code=1).stderr
    (home.project / "outdated.json").write_text(json.dumps({"packages": packages}))
    akw("runbook", "done", "survey")
    script = f'"{sys.executable}" -m akw runbook done upgrade --item a; kill -9 $$'
    assert subprocess.run(["sh", "-c", script], capture_output=True).returncode == -9

    assert "upgrade-dependencies [running]: 2 of 5 steps, next upgrade" in home.session().start()
    assert ready(home, "start", EXAMPLE, "-p", "test_command=make test", env={"CODEX_THREAD_ID": "t"}) == [
        ("upgrade", "b")
    ]
    assert "2 items left" in akw("runbook", "done", "upgrade", code=1).stderr
    assert "cannot resolve" in akw("runbook", "fail", "upgrade", "--item", "b", "--note", "conflict").stdout
    akw("runbook", "skip", "upgrade", "--item", "b")
    akw("runbook", "done", "upgrade", "--item", "c")
    akw("runbook", "done", "test")
    assert ready(home, "done", "fix") == [("repair/fix:check",)]
    akw("runbook", "skip", "fix:check", env=AGENT, code=1)
    assert (
        "weakened" in akw("runbook", "done", "fix:check", "--result", "issues", "--note", "A test was weakened").stdout
    )
    akw("runbook", "done", "fix")
    akw("runbook", "done", "fix:check", "--result", "passed")
    (again,) = home.json("runbook", "done", "repair", "--result", "unmet", "--note", "One left")["steps"]
    assert (again["id"], again["round"], again["earlier_rounds"]) == ("repair/test", 2, ["One left"])
    akw("runbook", "done", "test")
    akw("runbook", "skip", "fix")
    akw("runbook", "done", "repair", "--result", "met")
    assert "does not exist" in akw("runbook", "done", "report", code=1).stderr
    (home.project / "upgrade-report.md").write_text("Done.")
    assert home.json("runbook", "done", "report")["status"] == "completed"
    assert "runbook" not in home.session("later").start()


def test_branches_bounds_and_checks_that_run_alongside(home, akw):
    steps = """\
  - {id: scan, depends_on: [], prompt: p, quality_check: {rules: [r]}}
  - {id: good, type: branch, depends_on: [scan], condition: up}
  - {id: bad, depends_on: [scan], prompt: p, condition: down}
  - {id: page, depends_on: [bad], prompt: p}
  - {id: end, depends_on: [good, page], type: loop, goal: g, max_iterations: 1,
     body: [{id: x, depends_on: [], prompt: p}]}
"""
    akw("runbook", "start", write(home, steps))

    assert ready(home, "done", "scan") == [("scan:check",), ("good",), ("bad",)]
    akw("runbook", "done", "good")
    assert ready(home, "skip", "bad") == [("scan:check",), ("end/x",)]
    akw("runbook", "done", "x")
    akw("runbook", "done", "end", "--result", "unmet")
    assert ready(home, "done", "scan:check", "--result", "issues") == []
    outcomes = {step["id"]: step["outcome"] or step["status"] for step in home.json("runbook", "status")["steps"]}
    assert (outcomes["page"], outcomes["end"]) == ("not_taken", "max_iterations_reached")
