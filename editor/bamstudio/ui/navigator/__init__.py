"""The navigator is the tree of the open models and their elements and files."""
