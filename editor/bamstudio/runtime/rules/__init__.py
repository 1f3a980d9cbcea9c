"""This package runs rules: promises, sustained conditions, heartbeats, and rules about what may happen."""
