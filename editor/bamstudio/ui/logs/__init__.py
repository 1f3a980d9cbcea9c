"""This package adds and removes the logs of a project, describes them, and shows the account of their rows."""
