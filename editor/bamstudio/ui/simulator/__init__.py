"""This package holds the Simulate mode, in which the user sends events to a model and inspects what it does."""
