"""Showing text that came from a file or its name."""


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey, or stray bytes, which a ROS string cannot hold."""
    return "".join(character if character.isprintable() else "?" for character in text)
