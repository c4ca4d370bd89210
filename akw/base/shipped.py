"""Files that ship with akw: `hooks/` and `memory_template/`."""

from pathlib import Path


def folder(name: str) -> Path:
    """A shipped folder: beside the package in a checkout, inside it in a wheel."""
    package = Path(__file__).resolve().parent.parent
    packaged = package / "shipped" / name
    return packaged if packaged.is_dir() else package.parent / name
