"""The `akw` executable. A hook is told apart here, before click is imported."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        from akw import hook

        hook.main(sys.argv[2:])
    else:
        from akw.cli.main import cli

        cli(prog_name="akw")


if __name__ == "__main__":
    main()
