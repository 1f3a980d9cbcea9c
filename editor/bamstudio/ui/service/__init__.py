"""The Service mode: a running service, seen from the editor."""
