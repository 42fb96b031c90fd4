"""Runs the same tool loop on Mortise, on a floor and on other frameworks, and compares the cost."""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from model_server import ModelServer
from sampling import (
    HERE,
    NATIVE_HOSTS,
    STORE,
    Command,
    Cost,
    InvalidSample,
    Job,
    figure,
    print_table,
    sample,
)

VENV = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mortise/bench"
PYTHON = VENV / "bin/python"
PYTHON_HOSTS: dict[str, Command] = {
    "pydantic-ai": [PYTHON, "-B", HERE / "hosts/pydantic_ai_host.py"],
    "langgraph": [PYTHON, "-B", HERE / "hosts/langgraph_host.py"],
    "langgraph-sqlite": [PYTHON, "-B", HERE / "hosts/langgraph_host.py", *STORE],
}
HOSTS = NATIVE_HOSTS | PYTHON_HOSTS

JOBS = {
    "cold": Job(runs=1, steps=1),
    "steps10": Job(runs=500, steps=10),
    "steps300": Job(runs=18, steps=300),
    "concurrent": Job(runs=1000, steps=5, concurrency=1000, delay=200),
}
# The whole jobs would take each Python host many minutes.
SHORT_JOBS = JOBS | {
    "steps10": replace(JOBS["steps10"], runs=30),
    "steps300": replace(JOBS["steps300"], runs=1),
    "concurrent": replace(JOBS["concurrent"], steps=1),
}
COLD_STARTS = 9  # for each repeat, where the jobs are whole

Samples = dict[str, list[tuple[Job, Cost]]]  # of one host, by the job's name
Figures = dict[str, float]  # of one host, by the column's head


def install_python_hosts() -> None:
    wanted, installed = HERE / "hosts/requirements.txt", VENV / "requirements.txt"
    if installed.exists() and installed.read_text() == wanted.read_text():
        return
    print(f"Installing the Python hosts in {VENV}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", VENV], check=True)
    pip: Command = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--requirement", wanted], check=True)
    shutil.copyfile(wanted, installed)


def figures_of(samples: Samples) -> Figures:
    """Medians. A step costs what its job took beyond a cold start, over the further requests."""
    if "cold" not in samples:
        return {}
    cold_ms = statistics.median(cost.cpu_ms for _, cost in samples["cold"])
    figures = {}
    for name, taken in samples.items():
        if name == "cold":
            figures["cold, ms"] = cold_ms
        else:
            figures[f"{name}, ms a step"] = statistics.median(
                (cost.cpu_ms - cold_ms) / (job.requests - JOBS["cold"].requests)
                for job, cost in taken
            )
        if name in ("cold", "concurrent"):
            figures[f"{name}, MiB"] = statistics.median(cost.peak_mib for _, cost in taken)
    return figures


def ratios_of(figures: dict[str, Figures]) -> dict[str, Figures]:
    """Each host against the one that keeps its runs in the same way, the dearer on top."""
    ratios = {}
    for host, own in figures.items():
        if host.startswith("floor"):
            continue
        base = "floor" if host in NATIVE_HOSTS else "mortise"
        base += "-sqlite" if host.endswith("-sqlite") else ""
        if other := figures.get(base):
            ratios[f"{host} ÷ {base}"] = {
                head: own[head] / other[head] for head in own if head in other
            }
    return ratios


def print_figures(corner: str, rows: dict[str, Figures]) -> None:
    heads = list(dict.fromkeys(head for row in rows.values() for head in row))
    if heads:
        print_table(
            [corner, *heads],
            (
                [name, *(figure(row[head]) if head in row else "" for head in heads)]
                for name, row in rows.items()
            ),
        )


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def read(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(known)}")
        return names

    return read


def added_host(text: str) -> tuple[str, Command]:
    name, _, command = text.partition("=")
    if not name or not command.strip():
        raise argparse.ArgumentTypeError(f"expected NAME=COMMAND, got {text}")
    return name, shlex.split(command)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__)
    option = parser.add_argument
    option("added", nargs="*", type=added_host, metavar="NAME=COMMAND", help="a host of your own")
    option("--hosts", type=names_among(HOSTS), default=",".join(HOSTS), help="of %(default)s")
    option("--jobs", type=names_among(JOBS), default=",".join(JOBS), help="of %(default)s")
    option("--repeats", type=int, default=1, help="passes over all of them (default: 1)")
    option("--whole", action="store_true", help="give the Python hosts whole jobs too")
    return parser.parse_args()


def take_samples(
    hosts: dict[str, Command], options: argparse.Namespace
) -> tuple[dict[str, Samples], bool]:
    """Also says whether all were valid. The hosts take turns, so that a busy spell is shared."""
    server = ModelServer()
    samples: dict[str, Samples] = {host: defaultdict(list) for host in hosts}
    all_valid = True
    for name in list(dict.fromkeys(["cold", *options.jobs])) * options.repeats:
        for host, command in hosts.items():
            short = host in PYTHON_HOSTS and not options.whole
            job = (SHORT_JOBS if short else JOBS)[name]
            count = COLD_STARTS if name == "cold" and not short else 1
            try:
                costs = [sample(server, command, job) for _ in range(count)]
            except InvalidSample as fault:
                print(f"{name}, {host}: invalid: {fault}", file=sys.stderr)
                all_valid = False
                continue
            samples[host][name] += [(job, cost) for cost in costs]
            times = " ".join(figure(cost.cpu_ms) for cost in costs)
            print(f"{name}, {host}: {times} ms", file=sys.stderr)
    return samples, all_valid


def main() -> int:
    options = read_options()
    hosts = {name: HOSTS[name] for name in options.hosts} | dict(options.added)
    if hosts.keys() & PYTHON_HOSTS.keys():
        install_python_hosts()
    samples, all_valid = take_samples(hosts, options)
    figures = {host: figures_of(taken) for host, taken in samples.items()}
    print_figures("CPU time and peak memory", figures)
    print_figures("ratio", ratios_of(figures))
    return 0 if all_valid else 1


if __name__ == "__main__":
    sys.exit(main())
