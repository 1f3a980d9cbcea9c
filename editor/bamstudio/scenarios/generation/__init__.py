"""This package writes tests that record what a model does, for what its scenarios leave untested."""
