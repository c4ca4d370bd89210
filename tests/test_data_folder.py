import pytest

import akw as package

SHELLS = {
    "claude": (".claude", {"CLAUDECODE": "1"}),
    "codex": (".codex", {"CODEX_THREAD_ID": "thread"}),
    "gemini": (".gemini", {"GEMINI_CLI": "1"}),
    "opencode": (".config/opencode", {"OPENCODE": "1"}),
}


@pytest.mark.parametrize("host", SHELLS)
def test_an_agents_commands_use_the_folder_that_its_hooks_were_installed_for(home, akw, monkeypatch, host):
    settings_folder, shell = SHELLS[host]
    (home.folder / settings_folder).mkdir(parents=True)
    chosen = home.root / """it's my "mémoire\""""
    akw("init", env={"AKW_DATA_DIR": str(chosen)})
    akw("install", "--host", host, env={"AKW_DATA_DIR": str(chosen)})
    (chosen / "memory/2_knowledges/numbat.md").write_text("The numbat waits.")
    another_hosts_shell = SHELLS["codex" if host == "claude" else "claude"][1]

    def folder_for(environment):
        return home.json("status", env=environment)["data_dir"]

    assert folder_for(shell) == str(chosen)
    assert "numbat.md" in home.run("search", "numbat", env=shell).stdout
    assert folder_for({}) == folder_for(another_hosts_shell) == str(home.data)
    assert folder_for(shell | {"AKW_DATA_DIR": str(home.data)}) == str(home.data)
    for name, value in shell.items():
        monkeypatch.setenv(name, value)
    with package.open() as memory:
        assert [hit.path for hit in memory.search("numbat")] == ["2_knowledges/numbat.md"]


def test_a_watch_on_the_default_folder_does_not_answer_for_the_chosen_one(home, akw):
    (home.folder / ".claude").mkdir()
    chosen = home.root / "chosen"
    akw("install", env={"AKW_DATA_DIR": str(chosen)})
    (chosen / "memory/2_knowledges/numbat.md").write_text("The numbat waits.")

    with home.watching():
        assert "numbat.md" in home.run("search", "numbat", env=SHELLS["claude"][1]).stdout
