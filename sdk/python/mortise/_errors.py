class HostError(Exception):
    """The host refused a request. `kind` is such as "usage", "manifest" or "conflict"."""

    def __init__(self, message: str, kind: str = "usage") -> None:
        super().__init__(message)
        self.kind = kind


class ToolError(Exception):
    """The model is told the message. Any other exception from a tool is also logged."""


class PassingError(Exception):
    """The cause may pass, so the host tries again where that is safe."""


class FatalError(Exception):
    """The run must end."""


OK, FAILED, PASSING, FATAL, UNSUPPORTED = range(5)


def status_of(error: BaseException) -> int | None:
    """The ABI's status for an exception that a tool raised on purpose."""
    meanings = ((ToolError, FAILED), (PassingError, PASSING), (FatalError, FATAL))
    return next((status for kind, status in meanings if isinstance(error, kind)), None)
