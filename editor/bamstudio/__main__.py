"""Lets `python -m bamstudio` stand for the command."""

from bamstudio.cli.main import main

if __name__ == "__main__":
    main()
