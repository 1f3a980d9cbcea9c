"""This package holds the Tests mode, which runs a model's scenario tests and shows their results and coverage."""
