"""How `akw forget --matching` grows with the number of drafts whose names hold the text."""

import json
import os

from harness import bench, report

SIZES = (100, 1000)


def cpu_seconds(drafts):
    with bench() as made:
        history = made.root / "history"
        history.mkdir()
        for number in range(drafts):
            row = {
                "type": "user",
                "sessionId": f"session-{number}",
                "uuid": f"row-{number}",
                "cwd": str(made.project),
                "timestamp": "2026-01-01T09:00:00Z",
                "message": {"role": "user", "content": f"Fix the Zorblatt invoice {number}"},
            }
            (history / f"session-{number}.jsonl").write_text(json.dumps(row) + "\n")
        made.akw("import", history)
        before = os.times()
        plan = json.loads(made.akw("forget", "--matching", "Zorblatt", "--yes", "--json"))
        after = os.times()
        assert len(plan["pages"]) == drafts
        return after.children_user + after.children_system - before.children_user - before.children_system


if __name__ == "__main__":
    small, large = map(cpu_seconds, SIZES)
    report(
        "forgetting in ten times the drafts", large / small, 10, detail=f"{large:.1f} s against {small:.1f} s of CPU"
    )
