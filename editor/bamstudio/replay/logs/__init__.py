"""This package turns any number of log files into one stream of events, in order and without repeats."""
