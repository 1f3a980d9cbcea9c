"""This package shows a run on the canvas, and lets the user send events, set breakpoints and ask why there."""
