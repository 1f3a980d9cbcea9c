"""This script sets up .venv if need be, and runs `bamstudio` with the same arguments."""

import os
import subprocess
import sys

from environment import prepare, tool

if __name__ == "__main__":
    prepare(with_developer_tools=False)
    command = [tool("bamstudio"), *sys.argv[1:]]
    if os.name == "nt":
        sys.exit(subprocess.call(command))  # On Windows, exec would return to the shell before the command ends.
    os.execv(command[0], command)
