"""This package explains a rule's verdict in one instance as a story."""
