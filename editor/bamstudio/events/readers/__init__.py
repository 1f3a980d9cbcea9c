"""This package streams events from files. What cannot be read becomes an event with a `problem`; reading goes on."""
