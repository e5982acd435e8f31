"""The one exception that reaches the user."""


class Failure(Exception):
    """Something could not be done. The text says why, and what to change."""
