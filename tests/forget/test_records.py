from pathlib import Path

import model_setup

model = model_setup.model


def test_forget_and_purge_reach_a_runs_record(home, akw, model):
    (home.project / "main.go").write_text('the "kestrel" client')
    model.script = [[("file_read", {"path": "main.go"})], "Done."]
    folder = Path(home.json("analyze")["folder"])
    akw("forget", "--matching", 'the "kestrel"', "--yes")
    assert home.files_holding("kestrel") == []
    akw("maintain", "purge", "--older-than-days", 0)
    assert not folder.exists()
    folder = Path(home.json("analyze")["folder"])
    akw("forget", "--project", "shop", "--yes")
    assert not folder.exists()
