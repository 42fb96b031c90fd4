#!/usr/bin/env python3
"""Measures what three bad tenants do to the 47 others of one service."""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Process
from pathlib import Path

from sampling import BUILD, figure, print_table
from service import Client, serving, start_model

TENANTS = 50
MODEL_SECONDS = 0.1
BAD_CALLS = {
    "flood": {"name": "never"},
    "crash": {"name": "crash", "arguments": '{"how": "abort"}'},
    "hang": {"name": "sleep", "arguments": '{"ms": 600000}'},
}
GOOD_CALL = {"name": "append", "arguments": '{"line": "pay", "ms": 20}'}


async def play_model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Makes the call that the user's message spells out, and then repeats its result."""
    try:
        while True:
            length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
            asked = json.loads(await reader.readexactly(int(length[1]))) if length else {}
            if "messages" not in asked:
                writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                continue
            last = asked["messages"][-1]
            await asyncio.sleep(3600 if "never" in last["content"] else MODEL_SECONDS)
            message = {"content": last["content"]}
            if last["role"] == "user":
                message = {"tool_calls": [{"id": "c", "function": json.loads(last["content"])}]}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length:"
            writer.write(f"{head} {len(body)}\r\n\r\n{body}".encode())
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


def key_of(tenant: int) -> str:
    return f"the-key-of-tenant-{tenant}"


def misbehave(address: str, tenant: int, how: str) -> None:
    """Starts runs with no rest. The flood's never end, and it waits for none of them."""
    client = Client(address, key_of(tenant))
    body = {"agent": "desk", "input": json.dumps(BAD_CALLS[how]), "wait": how != "flood"}
    while True:
        client.ask("/v1/runs", body)


def behave(address: str, tenant: int, seconds: float) -> list[float | None]:
    """Gives the time of each run, or None for one that did not make its write and end."""
    client, pace = Client(address, key_of(tenant)), random.Random(tenant)
    times: list[float | None] = []
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(pace.uniform(0, 1.5))
        _, report, took = client.ask("/v1/runs", {"agent": "desk", "input": json.dumps(GOOD_CALL)})
        times.append(took if report.get("answer") == "appended" else None)
    return times


def row(name: str, address: str, seconds: float) -> list[str]:
    with ThreadPoolExecutor(TENANTS) as pool:
        good = range(len(BAD_CALLS), TENANTS)
        runs = [
            run for each in pool.map(lambda n: behave(address, n, seconds), good) for run in each
        ]
    times = sorted(run for run in runs if run is not None)
    centiles = [figure(times[len(times) * centile // 100]) for centile in (50, 99)]
    return [name, f"{len(runs):,}", str(len(runs) - len(times)), *centiles]


def write_files(folder: Path, model_port: int) -> None:
    (folder / "desk.toml").write_text(f"""
        model = {{ url = "http://127.0.0.1:{model_port}/v1", name = "m", tool_protocol = "native" }}
        plugins.probe.path = "{BUILD / "tests/plugins/probe"}"
        tools.sleep.timeout = "500ms"
    """)
    token = '[[token]]\nkey_env = "KEY{0}"\nscope = "tenant{0}"\ncan = ["run"]\n'
    (folder / "tokens.toml").write_text("".join(map(token.format, range(TENANTS))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each row")
    seconds = parser.parse_args().seconds
    model_port = start_model(play_model)
    keys = {f"KEY{tenant}": key_of(tenant) for tenant in range(TENANTS)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, model_port)
        flags = [f"--tokens={folder}/tokens.toml", f"--store={folder}/store.db"]
        with serving(folder / "desk.toml", *flags, **keys) as address:
            rows = [row("quiet", address, seconds)]
            bad = [
                Process(target=misbehave, args=[address, *each]) for each in enumerate(BAD_CALLS)
            ]
            for process in bad:
                process.start()
            try:
                rows.append(row("with the bad tenants", address, seconds))
                print("Workers that crashed:", Client(address).ask("/healthz")[1]["worker_crashes"])
            finally:
                for process in bad:
                    process.terminate()
    print_table(["service", "runs", "lost", "median, ms", "99th centile, ms"], rows)


if __name__ == "__main__":
    main()
