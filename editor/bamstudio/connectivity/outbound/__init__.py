"""This package decides which alerts an outbound binding sends, and writes them as messages."""
