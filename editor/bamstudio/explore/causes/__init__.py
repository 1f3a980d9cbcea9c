"""This package finds the values and steps that go with the violations of a rule, or with slow cases."""
