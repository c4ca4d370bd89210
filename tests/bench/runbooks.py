"""Compiling a runbook of 1,000 steps, each with a contract, and refusing an alias bomb."""

import json
import subprocess

from harness import AKW, bench, medians, report, seconds


def main():
    with bench() as home:
        steps = [{"id": "s0", "depends_on": [], "prompt": "Start.", "output": [{"file": "0.json", "schema": "a.json"}]}]
        for n in range(1, 1000):
            ports = {
                "input": [{"file": f"{n - 1}.json", "schema": "b.json"}],
                "output": [{"file": f"{n}.json", "schema": "a.json"}],
            }
            steps.append({"id": f"s{n}", "depends_on": [f"s{n - 1}"], "prompt": f"Do part {n} of the work."} | ports)
        (home.project / "a.json").write_text('{"type": "object", "required": ["a", "b"]}')
        (home.project / "b.json").write_text('{"type": "object", "required": ["a"]}')
        (home.project / "runbook.yaml").write_text(json.dumps({"name": "long", "description": "Long", "steps": steps}))
        taken = medians({"compile": lambda: home.akw("runbook", "compile", "runbook.yaml", "-o", "out")}, 5)
        report("compiling 1,000 steps", taken["compile"], 2, " s")
        bomb = home.project / "bomb.yaml"
        bomb.write_text("a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30)))
        refused = seconds(
            lambda: subprocess.run([AKW, "runbook", "check", bomb], env=home.environment, capture_output=True)
        )
        report("refusing an alias bomb", refused, 2, " s")


if __name__ == "__main__":
    main()
