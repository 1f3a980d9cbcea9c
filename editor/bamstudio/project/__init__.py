"""A project on disk: a model, the event definitions around it, and scenario files."""
