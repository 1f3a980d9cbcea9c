"""This package loads a project from disk: a model, with its event definitions and the other files around it."""
