"""Runs a model for real: HTTP intake, collectors, and a store that loses nothing."""
