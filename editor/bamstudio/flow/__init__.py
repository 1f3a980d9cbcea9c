"""The monitoring flow as a graph, and its export as DOT."""
