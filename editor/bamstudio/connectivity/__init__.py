"""This package describes a project's endpoints and bindings, and turns the messages that they receive into events.

The table of endpoint kinds is `ENDPOINT_KINDS` in `model/connectivity_kinds.py`. The code that sends and fetches
messages for each kind is in `service/transports`.
"""
