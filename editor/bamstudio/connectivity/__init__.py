"""This package describes a project's endpoints and bindings, and turns the messages that they receive into events."""
