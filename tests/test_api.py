import re

import pytest
from support import AGENT, REPOSITORY

import akw


def test_the_python_example_in_the_docs_runs(home, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/python.md").read_text(), re.S)

    exec(example, {})

    assert capsys.readouterr().out.startswith("1_drafts/sessions/shop/")


def test_python_callers_meet_the_same_rules(home, monkeypatch):
    home.write("2_knowledges/rule.md", "One.")
    with akw.open(home.data) as memory:
        memory.update("2_knowledges/rule.md", "Two.")
        assert [page.path for page in memory.pages(tier="knowledge")] == memory.undo() == ["2_knowledges/rule.md"]
        assert (memory.read("2_knowledges/rule.md"), len(memory.history())) == ("One.", 2)
        assert isinstance(memory.context(), akw.Briefing)
    for name, value in AGENT.items():
        monkeypatch.setenv(name, value)
    with akw.open() as memory, pytest.raises(akw.AkwError, match="curator"):
        memory.remove("2_knowledges/rule.md")
