"""This package answers questions about all the cases in a service's store, under the filter that the window has."""
