"""This package runs a model as a service: it takes events by HTTP and from other sources, and stores them durably."""
