"""This package decides when the service processes each event, and how far the model's clock may move."""
