"""This package turns what a person does on the canvas into selections and edits."""
