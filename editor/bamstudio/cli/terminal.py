"""Users' text on a terminal."""


def printable(text: str) -> str:
    """Control characters in users' data must not reach the terminal as commands."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
