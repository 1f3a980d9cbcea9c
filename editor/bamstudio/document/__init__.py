"""Files as text: encodings, XML spans, edits and the undo history."""
