import os
import pty
import time

import pytest
from proposals import propose

pytestmark = pytest.mark.usefixtures("akw")


def test_review_on_a_terminal(home):
    for claim in ("Alpha comes early", "Beta comes later", "Gamma rays burn"):
        propose(home, claim)
    ours, theirs = pty.openpty()
    process = home.start("review", stdin=theirs, stdout=theirs, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    for keys, awaited in (
        ("", "uit"),
        ("a", "uit"),
        ("u", "uit"),
        ("s", "uit"),
        ("r", "Reason"),
        ("Wrong\n", "uit"),
        ("a", "finish"),
        ("q", "2 decided"),
    ):
        time.sleep(0.2)  # Keys that arrive before the terminal is raw are dropped.
        os.write(ours, keys.encode())
        shown = b""
        while awaited.encode() not in shown:
            shown += os.read(ours, 65536)

    assert process.wait(30) == 0
    assert [item["title"] for item in home.json("review")] == ["Alpha comes early"]
    assert home.json("propose", "Beta comes later")["reason"] == "Wrong"
    assert home.json("propose", "Gamma rays burn")["outcome"] == "curated"
