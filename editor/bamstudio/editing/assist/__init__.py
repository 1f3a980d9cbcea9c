"""Content assist suggests what may be typed at the cursor."""
