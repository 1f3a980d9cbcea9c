"""This package is the service's HTTP interface: its routes, access checks and metrics."""
