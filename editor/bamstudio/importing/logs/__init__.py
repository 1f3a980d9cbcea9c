"""Makes a project from an event log: a sample of it, a survey of all of it, a plan, and then the files."""
