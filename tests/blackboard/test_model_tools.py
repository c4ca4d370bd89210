import json
from pathlib import Path

import model_setup
from model_setup import KEY, SECRET
from support import repository

model = model_setup.model


def calls(done):
    return json.loads((Path(done["folder"]) / "tool-calls.json").read_text())


def test_the_tools_are_confined_and_withhold_secrets(home, model):
    (home.root / "outside.txt").write_text("HIDDEN outside")
    (home.project / "link.txt").symlink_to(home.root / "outside.txt")
    (home.project / "broken").symlink_to("nowhere")
    pem = "-----BEGIN RSA PRIVATE KEY-----\n" + ("HIDDENab" * 8 + "\n") * 4 + "-----END RSA PRIVATE KEY-----"
    texts = {".env": "HIDDEN=1", ".gitignore": "built.rs", "built.rs": "HIDDEN", "big.rs": "fn needle() {}\n" * 9000}
    for name, text in (
        texts | {"conf.py": f"{pem}\ntoken = '{SECRET}'\nkey = '{KEY}'\n", "a.bin": "\0\1" * 99}
    ).items():
        (home.project / name).write_text(text)
    repository(home.project / "nested", "inner.zig").joinpath("inner.zig").write_text("a needle")
    refused = ["../outside.txt", str(home.root / "outside.txt"), "link.txt", ".env", "built.rs", ".git/config", "a.bin"]
    model.script = [
        [("file_read", {"path": path}) for path in refused]
        + [("list_dir", {"path": ".."}), ("rm", {}), ("file_read", {"path": 3})],
        [("file_read", {"path": "conf.py", "start_line": 3}), ("file_read", {"path": "big.rs"}), ("list_dir", {})],
        [("grep_search", {"pattern": pattern}) for pattern in (r"NEEDL\w", "hidden", "ghp_a1", "(")],
        "Done.",
    ]
    made = calls(done := home.json("analyze"))

    assert [call["success"] for call in made] == [False] * 10 + [True] * 6 + [False]
    assert not any(text in model.sent for text in ("HIDDEN", SECRET, KEY))
    assert "7: token = " in made[10]["output"]
    assert len(made[11]["output"]) <= 12_000
    assert "Cut here" in made[11]["output"]
    assert "big.rs:1:" in made[13]["output"]
    assert "nested/inner.zig:1:" in made[13]["output"]
    assert [call["output"] for call in made[14:16]] == ["No matches."] * 2
    assert (done["stop_reason"], done["success"]) == ("incomplete", False)
