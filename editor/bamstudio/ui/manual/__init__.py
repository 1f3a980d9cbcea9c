"""This package shows the manual in a pane beside the user's work."""
