#!/usr/bin/env python3
"""Measures the reading of a large workbook and a large folder, and of a tenth of each."""

import argparse
import json
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from sampling import BUILD, HERE, figure, measure, print_table

SAMPLES = HERE.parent / "files"
FOLDER_KINDS = ["libreoffice.docx", "libreoffice.xlsx", "libreoffice.pdf", "library.eml"]


def write_workbook(folder: Path, rows: int) -> None:
    """A sample workbook, with other rows on its first sheet."""

    def row(*values: str | float) -> str:
        cells = (
            f"<c t='inlineStr'><is><t>{value}</t></is></c>"
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
            for value in values
        )
        return f"<row>{''.join(cells)}</row>"

    head = row("Boat", "Pier", "Cargo", "Seats", "Fare", "Miles")
    body = (row(f"b{n}", f"p{n % 97}", "figs and dates", n % 200, n / 8, n) for n in range(rows))
    sheet = f"<worksheet><sheetData>{head}{''.join(body)}</sheetData></worksheet>"
    with (
        zipfile.ZipFile(SAMPLES / "library.xlsx") as old,
        zipfile.ZipFile(folder / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, sheet if name.endswith("/sheet1.xml") else old.read(name))


def write_folder(folder: Path, files: int) -> None:
    for number in range(files):
        kind = FOLDER_KINDS[number % len(FOLDER_KINDS)]
        (folder / f"{number}-{kind}").write_bytes((SAMPLES / kind).read_bytes())


def cost(write: Callable[[Path, int], None], size: int, plugin: str) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "files").mkdir()
        write(folder / "files", size)
        manifest = folder / "agent.toml"
        config = 'path = "files/book.xlsx"' if plugin == "sql" else 'paths = ["files"]'
        manifest.write_text(
            f'model = {{ api = "scripted", replies = [{{}}] }}\nplugins.{plugin}.config.{config}'
        )
        query = ["queryDatabase", json.dumps({"sql": "SELECT sum(Fare) FROM Fleet"})]
        words: list[str | Path] = (
            ["call", manifest, *query] if plugin == "sql" else ["index", manifest]
        )
        began = time.monotonic()
        used = measure([BUILD / "bin/mortise", *words], XDG_CACHE_HOME=name, MORTISE_STORE="memory")
        return [figure(time.monotonic() - began), figure(used.peak_mib)]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    jobs = [
        ("index a workbook of 100,000 rows", write_workbook, 100_000, "documents"),
        ("query it with `sql`", write_workbook, 100_000, "sql"),
        ("index a folder of 10,000 files", write_folder, 10_000, "documents"),
    ]
    print_table(
        ["job", "a tenth, s", "MiB", "all, s", "MiB"],
        (
            [label, *cost(write, size // 10, plugin), *cost(write, size, plugin)]
            for label, write, size, plugin in jobs
        ),
    )


if __name__ == "__main__":
    main()
