"""Measures Mortise with many runs: at once, one after another, and paused."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from model_server import ModelServer
from sampling import (
    BUILD,
    HERE,
    NATIVE_HOSTS,
    Cost,
    InvalidSample,
    Job,
    figure,
    measure,
    print_table,
    sample,
)

MORTISE = BUILD / "bin/mortise"
FEW = 100
REPEATS = 15


def cells(*costs: Cost) -> list[str]:
    return [figure(each) for cost in costs for each in (cost.cpu_ms, cost.peak_mib)]


def measure_jobs(jobs: list[Job]) -> None:
    server = ModelServer()
    rows = []
    for host in ("mortise", "mortise-sqlite"):
        for job in jobs:
            cost = sample(server, NATIVE_HOSTS[host], job)
            per_step = Cost(cost.cpu_ms / job.requests, cost.peak_mib)
            rows.append([host, f"{job.runs:,}", f"{job.concurrency:,}", *cells(per_step)])
    print_table(["host", "runs", "at once", "CPU a step, ms", "peak, MiB"], rows)


def at_once(runs: int = 10_000) -> None:
    measure_jobs([Job(runs=runs, steps=5, concurrency=runs, delay=200, together=runs)])


def in_turn(runs: int = 100_000) -> None:
    measure_jobs([Job(runs=count, steps=1, concurrency=10) for count in (runs // 20, runs)])


def pause_runs(store: Path, count: int) -> Cost:
    return measure(
        [sys.executable, "-B", HERE / "pause_runs.py", store, str(count)],
        PYTHONPATH=str(HERE.parent.parent / "sdk/python"),
        MORTISE_LIBRARY=str(BUILD / "lib/libmortise.so"),
    )


def oldest_runs(store: Path, count: int) -> list[str]:
    command = [str(MORTISE), "runs", "--json", "--status=paused", f"--limit={count}"]
    lines = subprocess.check_output([*command, f"--store={store}"]).splitlines()
    if len(lines) != count:
        raise InvalidSample(f"{len(lines)} runs are paused, not {count}")
    return [json.loads(line)["run"] for line in lines[-REPEATS:]]


def measure_commands(store: Path, run: str) -> dict[str, Cost]:
    commands = [
        "runs",
        "runs --status paused",
        "runs --status failed",
        "runs --agent pausing",
        "show RUN",
        "resume RUN --approve",
    ]
    return {
        f"`mortise {words}`": measure(
            [MORTISE, *words.replace("RUN", run).split(), "--json", f"--store={store}"]
        )
        for words in commands
    }


def measure_service(store: Path, use: Callable[[str], object]) -> Cost:
    """From its start to its end. `use` is given its URL."""
    command = [str(MORTISE), "serve", str(HERE / "pausing.toml"), "-q", "--listen=127.0.0.1:0"]
    with subprocess.Popen([*command, f"--store={store}"], stdout=subprocess.PIPE) as service:
        try:
            assert service.stdout
            use(service.stdout.readline().decode().strip())
            status = Path(f"/proc/{service.pid}/status").read_text()
        finally:
            service.terminate()
        usage = os.wait4(service.pid, 0)[2]
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", status)
    return Cost((usage.ru_utime + usage.ru_stime) * 1000, int(kibibytes) / 1024)


def scrape(url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{url}/metrics") as response:
        response.read()


def measure_services(store: Path) -> dict[str, Cost]:
    return {
        "`mortise serve`, idle for 10 s": measure_service(store, lambda _: time.sleep(10)),
        "`mortise serve`, with one `GET /metrics`": measure_service(store, scrape),
    }


def medians(samples: list[dict[str, Cost]]) -> dict[str, Cost]:
    return {
        name: Cost(
            statistics.median(each[name].cpu_ms for each in samples),
            statistics.median(each[name].peak_mib for each in samples),
        )
        for name in samples[0]
    }


def paused(runs: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.db"), Path(folder, "large.db")
        few = {"the program that pauses them": pause_runs(small, FEW)}
        many = {"the program that pauses them": pause_runs(large, runs)}
        few |= measure_services(small)
        many |= measure_services(large)
        # The stores take turns, so that a busy moment tells on both.
        rounds = [
            (measure_commands(small, of_few), measure_commands(large, of_many))
            for of_few, of_many in zip(
                oldest_runs(small, FEW), oldest_runs(large, runs), strict=True
            )
        ]
        few |= medians([first for first, _ in rounds])
        many |= medians([second for _, second in rounds])
        disk = large.stat().st_size / runs
    print_table(
        ["", f"{FEW} paused: CPU, ms", "peak, MiB", f"{runs:,} paused: CPU, ms", "peak, MiB"],
        ([name, *cells(few[name], many[name])] for name in few),
    )
    print(f"A paused run takes {disk:,.0f} bytes on disk.")


def main() -> None:
    parts: dict[str, Callable[..., None]] = {
        "at-once": at_once,
        "in-turn": in_turn,
        "paused": paused,
    }
    parser = argparse.ArgumentParser(prog="scale", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=int, help="by default 10,000 at once, and otherwise 100,000")
    options = parser.parse_args()
    sizes = [] if options.runs is None else [options.runs]
    if any(size < FEW for size in sizes):
        parser.error(f"--runs must be at least {FEW}")
    try:
        parts[options.part](*sizes)
    except InvalidSample as fault:
        sys.exit(f"invalid: {fault}")


if __name__ == "__main__":
    main()
