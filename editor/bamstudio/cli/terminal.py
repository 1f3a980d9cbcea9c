"""This module makes users' text safe to print on a terminal."""


def printable(text: str) -> str:
    """Return the text with control characters escaped, so that users' data cannot send commands to the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
