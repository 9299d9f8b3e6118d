"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Something that the user can fix. The message is one line, and names the file and the cause."""
