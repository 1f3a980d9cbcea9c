"""The parts of reading a message of unknown shape: its XML view, stylesheets, and the process that runs them."""
