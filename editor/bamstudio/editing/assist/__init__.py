"""Content assist: what may be typed at the cursor."""
