"""The exceptions that the product raises on purpose."""


class InputError(ValueError):
    """A fault in what the user gave. The message is one sentence that names the cause and, if it can, the remedy."""


class TooLargeError(InputError):
    """More clips than a method's stated limit. `limit` is the most that it takes from each corpus."""

    def __init__(self, message: str, limit: int = 0) -> None:
        super().__init__(message)
        self.limit = limit


class UnreadableError(InputError):
    """The system could not read a file. Unlike a fault in the file's content, this may be temporary."""


class StorageError(InputError):
    """The product's own folder cannot be written, or another program has locked what is in it."""


class ExtractorError(Exception):
    """An extractor failed on valid audio, as it does when memory runs short. The message is a clause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
