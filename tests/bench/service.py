"""Starts `mortise serve`, and times requests to it."""

import http.client
import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sampling import BUILD


class Client:
    """One connection, which is kept open."""

    def __init__(self, address: str, key: str = "") -> None:
        self._connection = http.client.HTTPConnection(address, timeout=120)
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    def ask(self, path: str, body: object = None) -> tuple[int, Any, float]:
        """Gives the status, the answer, and the milliseconds that it took."""
        began = time.perf_counter()
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        self._connection.request(method, path, text, self._headers)
        response = self._connection.getresponse()
        data = response.read()
        took = (time.perf_counter() - began) * 1000
        return response.status, json.loads(data) if data.startswith(b"{") else data, took


@contextmanager
def serving(manifest: Path, *flags: str, **variables: str) -> Iterator[str]:
    """Gives the service's address."""
    command = [str(BUILD / "bin/mortise"), "serve", str(manifest), *flags, "--listen=127.0.0.1:0"]
    with subprocess.Popen(
        [*command, "--drain=1ms", "--quiet"],
        env=os.environ | variables | {"no_proxy": "127.0.0.1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            assert process.stdout is not None
            yield process.stdout.readline().strip().removeprefix("http://")
        finally:
            process.terminate()
