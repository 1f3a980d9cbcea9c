"""This module finds the placeholders in the template of an outbound binding, such as `{{key}}`."""

import re

PLACEHOLDER = re.compile(r'\{\{ *+(?P<name>[^{}|\s"\\]++) *+(?:\| *+(?P<option>\w*+) *+)?\}\}')
EXACT = "exact"
"""This option inserts a value as a program needs it, where the default is to insert it for people to read."""
BUILT_IN = ("$text", "$link", "$type", "$time", "$count", "$model", "$id")
