"""The exceptions that the product raises on purpose."""


class InputError(ValueError):
    """A fault in what the user gave. The message is one sentence that names the cause.

    Args:
        message: The cause and, where there is one, the remedy.

    Returns:
        A `ValueError`.

    Example:
        >>> try:
        ...     Experiment("demo-studio", "demo-room", params={"gamma": -1})
        ... except InputError as error:
        ...     print(error)
        gamma must be 0 or more, not -1.
    """


class TooLargeError(InputError):
    """More clips than a method's stated limit. `limit` is the most that it takes from each corpus."""

    def __init__(self, message: str, limit: int = 0) -> None:
        super().__init__(message)
        self.limit = limit


class PluginError(InputError):
    """An exception in the user's own method or extractor. The original is its `__cause__`."""


class UnreadableError(InputError):
    """The system could not read a file. Unlike a fault in the file's content, this may be temporary."""


class StorageError(InputError):
    """The product's own folder cannot be written, or another program has locked what is in it."""


class ExtractorError(Exception):
    """An extractor failed on valid audio, as it does when memory runs short. The message is a clause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
