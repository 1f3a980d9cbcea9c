"""A newcomer draws the cold-chain example as docs/canvas.md says, with the mouse and the keys, and then tries it."""
