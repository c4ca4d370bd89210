import json
import os
import subprocess
import sys
import zipfile

from support import REPOSITORY


def test_the_wheel_holds_all_that_the_main_job_needs(home):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(home.root / "dist")]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    (wheel,) = (home.root / "dist").iterdir()
    zipfile.ZipFile(wheel).extractall(home.root / "site")
    environment = {"PYTHONPATH": str(home.root / "site")}
    where = subprocess.run(
        [sys.executable, "-c", "from akw.base import installation; print(installation.shipped_folder('hooks'))"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )

    assert where.stdout.startswith(str(home.root / "site"))
    assert home.run("install", "--host", "claude", env=environment).returncode == 0
    assert "Workers crash" in json.loads(home.run("demo", "--json", env=environment).stdout)["briefing"]
