"""This package finds the usages of a name and renames it in every file of a project."""
