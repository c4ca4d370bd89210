"""How sync grows with the proposals that two machines decided: 100 against 1,000, in CPU time."""

import os

from harness import bench, report


def cpu_seconds(machine):
    before = os.times()
    machine.akw("sync")
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def decide(machine, folder):
    (machine.vault / folder).mkdir(parents=True, exist_ok=True)
    for page in (machine.vault / "1_drafts/2_knowledges").glob("claim-*"):
        page.rename(machine.vault / folder / page.name)


def measure(number):
    with bench() as first, bench() as second:
        remote = first.root / "remote.git"
        first.run(["git", "init", "-q", "--bare", remote])
        for n in range(number):
            page = first.vault / f"1_drafts/2_knowledges/claim-{n}.md"
            page.write_text(f"---\nstatus: pending\n---\n# Claim {n}\n\nService {n} listens.\n")
        for machine in (first, second):
            machine.akw("sync", "--remote", remote)
        decide(first, "2_knowledges/concepts")
        decide(second, "1_drafts/_archived/rejected")
        return {"sending decisions": cpu_seconds(first), "merging opposite decisions": cpu_seconds(second)}


if __name__ == "__main__":
    small, large = measure(100), measure(1000)
    for name in small:
        detail = f"{large[name]:.2f} s against {small[name]:.2f} s"
        report(f"{name}, at ten times the size", large[name] / small[name], 12, detail=detail)
