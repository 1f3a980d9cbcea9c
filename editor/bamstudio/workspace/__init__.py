"""This package holds what is open in the editor: documents, their undo history and their saving. It needs no window."""
