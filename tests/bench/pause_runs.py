"""pause_runs.py STORE COUNT: leaves so many runs of pausing.toml paused, from one embedded host."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mortise

THREADS = 10  # they share their syncs


def main(store: str, count: int) -> None:
    with mortise.Host(store) as host, ThreadPoolExecutor(THREADS) as pool:
        agent = host.load(Path(__file__).with_name("pausing.toml"))

        def work(first: int) -> None:
            for _ in range(first, count, THREADS):
                report = agent.run("Make the bedroom warmer.")
                if report.status != "paused":
                    raise RuntimeError(report)

        list(pool.map(work, range(THREADS)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
