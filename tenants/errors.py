"""Refusals that use cases raise and both fronts show. Bad input is Django's `ValidationError`."""


class Refusal(Exception):
    """`detail` is for the user. `extra` joins it in the API's reply."""

    status: int

    def __init__(self, detail: object, **extra: object) -> None:
        super().__init__(str(detail))
        self.detail = str(detail)
        self.extra = extra


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class Throttled(Refusal):
    status = 429

    def __init__(self, detail: object, retry_after: int) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Unavailable(Refusal):
    status = 503
