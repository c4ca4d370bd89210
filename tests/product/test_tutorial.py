import os
import re
import subprocess
from pathlib import Path

from support import AKW, REPOSITORY


def test_the_tutorial_runs_as_written(home):
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", (REPOSITORY / "docs/tutorial.md").read_text()))
    steps = [step.partition("\n") for step in re.split(r"(?m)^\$ ", blocks)[1:]]
    script = "set -e\n" + "".join(f"{command}\necho '<step>'\n" for command, _, _ in steps)
    environment = os.environ | {"PATH": f"{Path(AKW).parent}:{os.environ['PATH']}", "AKW_DATA_DIR": str(home.data)}
    ran = subprocess.run(["sh", "-c", script], env=environment, capture_output=True, text=True)

    assert ran.returncode == 0, ran.stderr
    for (command, _, expected), shown in zip(steps, ran.stdout.split("<step>\n")[:-1], strict=True):
        pattern = ".*".join(re.escape(piece) for piece in re.split(r"\n?…\n?", expected.strip()))
        assert re.fullmatch(pattern, shown.strip(), re.DOTALL), f"{command}\n{shown}"
