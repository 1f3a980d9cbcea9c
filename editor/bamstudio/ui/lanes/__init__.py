"""This package draws the timeline of one instance. It knows nothing of where the lanes come from."""
