"""Reads files of events as streams. What cannot be read becomes an event with a `problem`, and reading goes on."""
