"""The scripts that a compiled skill carries."""

import json
import subprocess
import sys

import jsonschema
from hypothesis import given, settings
from hypothesis import strategies as st
from runbook_support import EXAMPLE

from akw.runbook.helpers import validate_schema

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


@settings(max_examples=400)
@given(_VALUES, _SCHEMAS)
def test_the_bundled_validator_agrees_with_jsonschema(value, schema):
    any_file = str(EXAMPLE / "schemas/outdated.schema.json")

    assert validate_schema.holds(value, schema, any_file) == jsonschema.Draft202012Validator(schema).is_valid(value)
