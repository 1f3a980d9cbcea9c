"""This package plans the quick fixes for problems."""
