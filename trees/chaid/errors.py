"""The one error that users are meant to read."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause and the way out."""
