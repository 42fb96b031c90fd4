"""Runs one process, and says what it cost."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from model_server import ModelServer

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("MORTISE_BUILD") or HERE.parent.parent / "build").resolve()
PROGRAMS = BUILD / "tests/bench"

Command = Sequence[str | Path]

STORE = ("--store", "{tmp}/runs.db")
NATIVE_HOSTS: dict[str, Command] = {
    "floor": [PROGRAMS / "floor_memory"],
    "mortise": [PROGRAMS / "agent_loop"],
    "floor-sqlite": [PROGRAMS / "floor_sqlite", *STORE],
    "mortise-sqlite": [PROGRAMS / "agent_loop", *STORE],
}


class InvalidSample(Exception):
    """The process failed, or did not do the whole job."""


@dataclass(frozen=True)
class Cost:
    cpu_ms: float
    peak_mib: float


@dataclass(frozen=True)
class Job:
    runs: int
    steps: int
    concurrency: int = 1
    delay: int = 0
    stream: bool = True

    together: int = 1
    """So many runs must be under way at one moment, or none ends."""

    @property
    def requests(self) -> int:
        return self.runs * (self.steps + 1)

    def flags(self) -> list[str]:
        names = ("runs", "concurrency", "steps", "delay", "stream")
        return [word for name in names for word in (f"--{name}", f"{getattr(self, name):d}")]


def measure(command: Command, **variables: str) -> Cost:
    """What the command says is shown only if it fails."""
    with tempfile.NamedTemporaryFile("r") as figures:
        meter = subprocess.run(
            [PROGRAMS / "meter", figures.name, *command],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        if meter.returncode != 0:
            raise InvalidSample(f"{command[0]} failed\n{meter.stderr.decode(errors='replace')}")
        seconds, kibibytes = figures.read().split()
    return Cost(float(seconds) * 1000, int(kibibytes) / 1024)


def sample(server: ModelServer, host: Command, job: Job) -> Cost:
    """`{tmp}` in the host's command is an empty folder. The server judges if the job was done."""
    tally = server.begin(job.together)
    with tempfile.TemporaryDirectory() as folder:
        command = [str(word).replace("{tmp}", folder) for word in host]
        command += ["--url", server.url, *job.flags()]
        cost = measure(command, BENCH_TOOLS=str(HERE / "tools.json"), no_proxy="127.0.0.1")
    if tally.faults:
        raise InvalidSample(tally.faults[0])
    if (tally.requests, tally.answers) != (job.requests, job.runs):
        raise InvalidSample(
            f"{tally.requests} of {job.requests} requests came, "
            f"and {tally.answers} of {job.runs} runs ended"
        )
    return cost


def figure(value: float) -> str:
    """To three digits, which is more than any machine will repeat."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def print_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (heads, ["---", *["--:"] * (len(heads) - 1)], *rows):
        print("|", " | ".join(row), "|")
    print(flush=True)
