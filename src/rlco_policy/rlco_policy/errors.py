"""The one exception that reaches a user as a line of text rather than a traceback."""


class RlcoError(Exception):
    """A failure the user can fix. The message is one line that names the cause and, if not obvious, the cure."""
