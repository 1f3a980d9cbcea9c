"""This package runs scenario files, measures their coverage and records new ones."""
