"""`install.sh`, with a stand-in for uv that lends it the tests' own packages instead of downloading any."""

import json
import os
import site
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from support import REPOSITORY

# Like the real one, it first takes away what is installed. `UV_FAILS` makes it stop there.
UV = """#!{python}
import os, pathlib, sys, time
python = pathlib.Path(sys.argv[sys.argv.index("--python") + 1])
(packages,) = python.parent.parent.glob("lib/*/site-packages")
script, lent = python.with_name("akw"), packages / "lent.pth"
script.unlink(missing_ok=True)
lent.unlink(missing_ok=True)
if os.environ.get("UV_FAILS"):
    sys.exit(1)
time.sleep(0.5)
lent.write_text({paths!r})
no_demo = "if sys.argv[1] == 'setup': import akw.install.demo; akw.install.demo.run = lambda: None"
script.write_text(f"#!{{python}}\\nimport sys\\nfrom akw.__main__ import main\\n{{no_demo}}\\nmain()\\n")
script.chmod(0o755)
"""


def test_hooks_keep_working_through_an_upgrade_and_a_failed_one(home):
    tools = home.root / "tools"
    tools.mkdir()
    paths = "\n".join(
        [str(REPOSITORY), *site.getsitepackages(), *(path for path in sys.path if "site-packages" in path)]
    )
    (tools / "uv").write_text(UV.format(python=sys.executable, paths=paths))
    (tools / "uv").chmod(0o755)
    (tools / "python3").symlink_to(os.path.realpath(sys.executable))
    settings = home.folder / ".claude/settings.json"
    settings.parent.mkdir()
    environment = os.environ | {"PATH": f"{tools}:/usr/bin:/bin"}

    def install(**more):
        return subprocess.run([REPOSITORY / "install.sh", "--no-import"], env=environment | more, capture_output=True)

    def hook_answer():
        return subprocess.run(f"{command} --check", shell=True, env=environment, capture_output=True).stdout

    first = install()
    assert first.returncode == 0
    *_, to_paste, last = first.stdout.decode().splitlines()
    assert (to_paste, last[:5]) == (f'  export PATH="{home.folder}/.local/bin:$PATH"', "Next:")
    installed = settings.read_text()
    command = json.loads(installed)["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert command == f"{home.folder}/.local/share/akw/venv/bin/akw hook claude"

    answers = set()
    with ThreadPoolExecutor(1) as pool:
        upgrade = pool.submit(install)
        while not upgrade.done():
            answers.add(hook_answer())

    assert (upgrade.result().returncode, answers) == (0, {b"ok\n"})
    assert settings.read_text() == installed
    assert install(UV_FAILS="1").returncode == 1
    assert hook_answer() == b"ok\n"
    assert len(list(home.folder.glob(".local/share/akw/environments/env-*"))) == 2
