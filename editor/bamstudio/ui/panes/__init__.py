"""This package holds the lists below the editor: problems, usages and changes."""
