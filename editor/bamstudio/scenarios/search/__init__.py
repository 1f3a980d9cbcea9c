"""This package searches for short sequences of events and clock moves that bring something about in a model."""
