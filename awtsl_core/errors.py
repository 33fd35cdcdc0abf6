"""The exceptions that the product raises on purpose."""


class InputError(ValueError):
    """A fault in what the user gave. The message is one sentence that names the cause and, if it can, the cure."""


class TooLargeError(InputError):
    """More clips than a method's stated limit. `limit` is the most that it takes from each corpus."""

    def __init__(self, message: str, limit: int = 0) -> None:
        super().__init__(message)
        self.limit = limit


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
