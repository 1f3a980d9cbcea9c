"""This package treats files as text: their encodings, the positions of XML nodes, edits and the undo history."""
