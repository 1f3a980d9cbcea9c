"""This package turns cases of a run into tests, each cut down to the events and fields that matter."""
