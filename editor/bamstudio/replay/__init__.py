"""Drives the engine: replays of files, scenarios, and the live simulation behind the window."""
