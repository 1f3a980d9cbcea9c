"""This package shows on the canvas how the model differs from another."""
