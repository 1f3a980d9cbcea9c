"""This module lets `python -m bamstudio` run the `bamstudio` command."""

from bamstudio.cli.main import main

if __name__ == "__main__":
    main()
