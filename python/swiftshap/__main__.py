"""``python -m swiftshap`` is the `swiftshap` command."""

from swiftshap.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
