"""This package lays out, draws and exports the Monitoring Flow, a graph of what drives and reads what in a model."""
