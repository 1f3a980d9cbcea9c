"""This package holds the rules that a model must keep, and reports the problems that they find."""
