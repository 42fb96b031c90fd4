import functools
import threading
from typing import Any, Protocol

from ._errors import HostError


class Link(Protocol):
    """The way to the host during one call: through the C API, or through a worker's socket."""

    @property
    def config(self) -> dict[str, Any]: ...

    def request(self, operation: str, fields: Any) -> Any: ...

    def is_cancelled(self) -> bool: ...


class Context:
    """The host, as one call sees it. A tool gets it through a parameter of this type."""

    def __init__(self, link: Link) -> None:
        self.config: dict[str, Any] = link.config
        """A plugin's settings, from its instance's `config`."""
        self._link: Link | None = link
        # The link is good only until the call returns. `cancelled` is asked on the event loop,
        # so it must not wait behind a slow request.
        self._requesting = threading.Lock()
        self._checking = threading.Lock()

    @property
    def cancelled(self) -> bool:
        """Whether nobody waits for the result any more. Long work should ask often."""
        with self._checking:
            return self._link is None or self._link.is_cancelled()

    @property
    def run(self) -> str:
        return str(self._facts["run"])

    @property
    def scope(self) -> str:
        return str(self._facts["scope"])

    @property
    def user(self) -> str:
        """Empty if the run names none."""
        return str(self._facts.get("user", ""))

    @property
    def agent(self) -> str:
        return str(self._facts["agent"])

    @property
    def conversation(self) -> str:
        """Empty if the run is part of none."""
        return str(self._facts.get("conversation", ""))

    @property
    def key(self) -> str:
        """The same on every retry and resume of this call. No other call has it."""
        return str(self._facts["key"])

    @property
    def values(self) -> dict[str, str]:
        """The run's context values."""
        return dict(self._facts["values"])

    def progress(self, done: float, total: float | None = None, message: str = "") -> None:
        self.request("progress", done=done, total=total, message=message)

    def request(self, operation: str, **fields: Any) -> Any:
        """Any service of docs/abi.md whose result is JSON, such as "notes"."""
        with self._requesting:
            if self._link is None:
                raise HostError("this context's call has ended")
            return self._link.request(operation, fields)

    @functools.cached_property
    def _facts(self) -> Any:
        return self.request("context")

    def _end(self) -> None:
        with self._requesting, self._checking:
            self._link = None
