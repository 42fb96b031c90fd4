"""Starts `mortise serve` and a model for it, and times requests to it."""

import asyncio
import http.client
import json
import os
import socket
import subprocess
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from multiprocessing import Process
from pathlib import Path
from typing import Any

from sampling import BUILD

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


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


def serve_forever(handler: Handler, listener: socket.socket) -> None:
    async def forever() -> None:
        server = await asyncio.start_server(handler, sock=listener, backlog=4096)
        await server.serve_forever()

    asyncio.run(forever())


def start_model(handler: Handler) -> int:
    """Serves on loopback, from a process that ends with this one. Gives the port."""
    listener = socket.create_server(("127.0.0.1", 0))
    Process(target=serve_forever, args=[handler, listener], daemon=True).start()
    return int(listener.getsockname()[1])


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
