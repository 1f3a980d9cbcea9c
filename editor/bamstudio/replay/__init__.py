"""This package drives the engine: it defines a model's inputs, moves the clock, and replays logs of events."""
