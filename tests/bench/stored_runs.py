#!/usr/bin/env python3
"""Measures a service's requests with a thousand stored runs, and with a million."""

import argparse
import sqlite3
import statistics
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from sampling import BUILD, InvalidSample, figure, print_table
from service import Client, serving

REPEATS = 101
AGENTS = {
    "desk": '[{ calls = [{ name = "wipe", arguments = { target = "disk" } }] }]',
    "chat": '[{ text = "Hello." }]',
}
READS = {
    "the list": "/v1/runs",
    "the Inbox": "/v1/runs?status=paused&order=oldest",
    "`/metrics`": "/metrics",
}

# Run 1 is paused and run 2 is done. A tenth of the copies are of the first. They are spread over
# five scopes, in conversations of ten turns.
COPY_RUNS = """
WITH RECURSIVE copies (n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM copies WHERE n < {last})
INSERT INTO {t}runs (id, scope, conversation, {same})
  SELECT CAST('copy' || n AS {text}), CAST('scope' || n / 10 % 5 AS {text}),
         CAST('talk' || n / 10 AS {text}), {same}
  FROM copies JOIN {t}runs ON number = CASE WHEN n % 10 = 0 THEN 1 ELSE 2 END ORDER BY n;
INSERT INTO {t}waits (run, kind, calls, agent, since)
  SELECT number, 'approval', 1, agent, updated FROM {t}runs
  WHERE status = 'paused' AND NOT EXISTS (SELECT 1 FROM {t}waits WHERE run = number);
"""
SAME = "epoch, owner, status, agent, manifest, created, updated, start, outcome"


def copy_runs(store: str, first: int, last: int) -> None:
    if store.startswith("postgresql:"):
        same = f"{SAME}, ticket, length"
        sql = COPY_RUNS.format(first=first, last=last, t="mortise_", text="bytea", same=same)
        subprocess.run(["psql", "-Xq", "-c", sql, "-c", "VACUUM ANALYZE", store], check=True)
        return
    with closing(sqlite3.connect(store)) as database:
        database.executescript(
            COPY_RUNS.format(first=first, last=last, t="", text="text", same=SAME)
        )


def median_time(client: Client, path: str, bodies: list[object]) -> str:
    answers = [client.ask(path, body) for body in bodies]
    if any(status != 200 for status, _, _ in answers):
        raise InvalidSample(f"{path} was refused")
    return figure(statistics.median(took for _, _, took in answers))


def column(folder: Path, store: str, label: str) -> list[str]:
    with serving(folder / "desk.toml", str(folder / "chat.toml"), f"--store={store}") as address:
        client = Client(address)
        reads = [median_time(client, path, [None] * REPEATS) for path in READS.values()]
        turn = {"agent": "chat", "input": "Go on.", "scope": "scope0"}
        turns: list[object] = [
            turn | {"conversation": f"{label} {n // 10}"} for n in range(REPEATS)
        ]
        return [*reads, median_time(client, "/v1/runs", turns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="an empty PostgreSQL database (default: a SQLite file)")
    parser.add_argument("--runs", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = options.store or f"{folder}/store.db"
        for agent, replies in AGENTS.items():
            (folder / f"{agent}.toml").write_text(f"""
                model = {{ api = "scripted", replies = {replies} }}
                plugins.probe.path = "{BUILD / "tests/plugins/probe"}"
            """)
            with serving(folder / f"{agent}.toml", f"--store={store}") as address:
                Client(address).ask("/v1/runs", {"agent": agent, "input": "My lamp came broken."})
        copy_runs(store, 1, 1000)
        few = column(folder, store, "early")
        copy_runs(store, 1001, options.runs)
        many = column(folder, store, "late")
    rows = [list(cells) for cells in zip([*READS, "a new turn"], few, many, strict=True)]
    print_table(["request", "1,000 runs, ms", f"{options.runs:,} runs, ms"], rows)


if __name__ == "__main__":
    main()
