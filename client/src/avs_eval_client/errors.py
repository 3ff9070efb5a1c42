class ClientError(Exception):
    """Something that prevents a verdict, in words for the person who reads the build log."""


class Refused(ClientError):
    """The service answered with an error."""

    def __init__(self, message: str, status: int, active_run: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.active_run = active_run
