"""This package supplies the starting content of new elements and new files."""
