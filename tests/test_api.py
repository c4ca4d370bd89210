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


def test_a_failure_of_the_system_is_raised_as_the_commands_error(home):
    (home.root / "file").write_text("")
    data = home.root / "file/data"
    said = home.akw("init", env={"AKW_DATA_DIR": str(data)}, code=1).stderr

    with akw.open(data) as memory, pytest.raises(akw.AkwError) as raised:
        memory.init()

    assert raised.value.message in said
    assert raised.value.hint in said
