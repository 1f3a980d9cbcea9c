"""The rules that a model must keep, and the problems that they find."""
