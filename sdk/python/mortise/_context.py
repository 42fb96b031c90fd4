import functools
import threading
from typing import Any

from . import _native
from ._errors import HostError


class Context:
    """The host, as one call sees it. A tool gets it through a parameter of this type."""

    def __init__(self, address: int) -> None:
        self._address: int | None = address
        # The address is good only until the call returns. `cancelled` is asked on the event loop,
        # so it must not wait behind a slow request.
        self._requesting = threading.Lock()
        self._checking = threading.Lock()

    @property
    def cancelled(self) -> bool:
        """Whether nobody waits for the result any more. Long work should ask often."""
        with self._checking:
            return self._address is None or _native.is_cancelled(self._address)

    @property
    def run(self) -> str:
        return str(self._facts["run"])

    @property
    def scope(self) -> str:
        return str(self._facts["scope"])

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
            if self._address is None:
                raise HostError("this context's call has ended")
            return _native.ask_context(self._address, operation, fields)

    @functools.cached_property
    def _facts(self) -> Any:
        return self.request("context")

    def _end(self) -> None:
        with self._requesting, self._checking:
            self._address = None
