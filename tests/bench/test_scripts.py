import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
SCRIPTS = sorted(path.stem for path in FOLDER.glob("*.py") if not path.stem.startswith("test_"))


def test_every_benchmark_imports():
    subprocess.run([sys.executable, "-c", f"import {', '.join(SCRIPTS)}"], cwd=FOLDER, check=True)


def test_the_readme_names_every_script():
    readme = (FOLDER / "README.md").read_text()

    assert [name for name in SCRIPTS if f"`{name}.py`" not in readme] == []
