#!/usr/bin/env python3
"""Has a build write the stores that every later release must open. See README.md beside this.

    freeze.py BUILD FOLDER POSTGRESQL_URL

FOLDER is that of the format, such as tests/promises/v2. The database must be empty.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import tomllib

SCENES = tomllib.loads(Path(__file__).with_name("scenes.toml").read_text())
FOLDER = "@FOLDER@"  # stands for the manifests' folder, which each run keeps


class Stage:
    """A folder of manifests, and a store for their runs."""

    def __init__(self, build: Path, folder: Path, store: str) -> None:
        self.program = build / "bin/mortise"
        self.folder = folder
        self.environment = os.environ | {
            "MORTISE_STORE": store,
            "XDG_CACHE_HOME": str(folder / "cache"),
            "NAP": "5",
        }

    def start(self, *words: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.program, *words, "--json"],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def ask(self, *words: str) -> Any:
        return json.loads(self.start(*words).communicate()[0])

    def play(self, scene: dict[str, Any], stop: signal.Signals) -> str:
        """Makes one run, and gives what `show` prints of it."""
        (self.folder / "desk.toml").write_text(SCENES["base"] + scene.get("agent", ""))
        flags = ["--context=user=Ann", f"--set=model.replies={scene['replies']}"]
        with self.start("run", "desk.toml", scene["input"], *flags, *scene.get("flags", [])) as run:
            if scene["status"] == "interrupted":
                self.interrupt(run, stop)
            printed = run.communicate()[0]
        latest = self.ask("runs", "--limit=1")["run"]
        for decision in scene.get("decisions", []):
            self.ask("resume", latest, *decision)
        shown = self.ask("show", latest)
        if (shown["input"], shown["status"]) != (scene["input"], scene["status"]):
            sys.exit(f"{scene['input']} went otherwise: {printed}")
        return json.dumps(shown, ensure_ascii=False, separators=(",", ":")) + "\n"

    def interrupt(self, run: subprocess.Popen[str], stop: signal.Signals) -> None:
        sign = self.folder / "errands/napping"
        while run.poll() is None and not sign.exists():
            time.sleep(0.01)
        run.send_signal(stop)
        sign.unlink()


def dump_sqlite(file: Path) -> str:
    with contextlib.closing(sqlite3.connect(file)) as database:
        pragmas = [
            f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("page_size", "application_id", "user_version", "journal_mode")
        ]
        return "\n".join([*pragmas, *database.iterdump(), ""])


def dump_postgres(url: str) -> str:
    command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
    legible = os.environ | {"PGOPTIONS": "-c bytea_output=escape"}
    dump = subprocess.check_output(command, env=legible, text=True)
    return re.sub(r"^(--.*|\\.*|SET (?!check_function_bodies).*)?\n", "", dump, flags=re.MULTILINE)


def freeze(build: Path, frozen: Path, url: str, folder: Path) -> None:
    stores = frozen / "stores"
    stores.mkdir(parents=True)
    shutil.copytree(Path(__file__).with_name("v1") / "manifests", folder, dirs_exist_ok=True)

    def keep(name: str, text: str) -> None:
        (stores / name).write_text(text.replace(str(folder), FOLDER))

    # On PostgreSQL a killed host's lease would still be running for a test with an earlier clock.
    on_disk = Stage(build, folder, str(folder / "store.db"))
    keep("sqlite.jsonl", "".join(on_disk.play(run, signal.SIGKILL) for run in SCENES["run"]))
    keep("sqlite.sql", dump_sqlite(folder / "store.db"))
    shared = Stage(build, folder, url)
    plain = [run for run in SCENES["run"] if not run["input"].startswith("Use ")]
    keep("postgres.jsonl", "".join(shared.play(run, signal.SIGTERM) for run in plain))
    keep("postgres.sql", dump_postgres(url))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        build_folder, frozen_folder = (Path(word).resolve() for word in sys.argv[1:3])
        freeze(build_folder, frozen_folder, sys.argv[3], Path(temporary).resolve())
