import subprocess
import sys

from group_commands import age, say, start
from support import properties


def test_recover_closes_a_dead_session_at_once_and_leaves_a_live_one(home):
    hosts = [subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) for _ in range(2)]
    for name, host in zip(("dead", "live"), hosts, strict=True):
        home.session(name, env={"CLAUDE_PID": str(host.pid)}).turn(f"the {name} heron", "Its real reply.")
    hosts[0].kill()
    hosts[0].communicate()

    assert home.akw("recover", "--dry-run").stdout.startswith("[dry-run] would write stub: 1_drafts/sessions/shop/")
    assert home.drafts() == []
    assert home.json("recover")["closed"] == ["dead"]
    assert properties(home.draft())["recovery_kind"] == "idle_close"
    assert "Its real reply." in home.draft()
    hosts[1].communicate(b"\n")


def test_status_counts_orphans_and_points_to_recover(home):
    start(home)
    say(home, "left open", "yes")
    assert home.json("recover")["closed"] == []
    age(home, days=2)

    assert "Incomplete: 1 (1 orphan, 0 closed-no-draft)\n" in home.akw("status").stdout
    assert "akw recover" in home.akw("status").stdout
    assert home.akw("recover").stdout.endswith("\n\nClosed 1 orphan(s); wrote 1 stub draft(s).\n")
    assert home.json("status")["pending"] == {"unarchived_session_drafts": 1, "incomplete_segments": 0}
