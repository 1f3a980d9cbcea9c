"""This package builds a model's monitoring flow as a graph, and exports it as DOT."""
