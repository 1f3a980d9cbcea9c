"""The Tests mode."""
