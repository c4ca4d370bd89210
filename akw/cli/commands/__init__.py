"""One module for each top-level command: `akw NAME` is `command` in `NAME.py`."""
