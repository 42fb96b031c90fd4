"""Importing a plugin's code as it was when the worker started.

The host checks the folder against its lock only before that, and a module may be imported later.
"""

import contextlib
import hashlib
import os
import pathlib
import sys
from collections.abc import Iterator
from importlib import machinery
from typing import Any

_sources: dict[str, bytes] = {}
_extensions: dict[str, bytes] = {}  # their digests, since they can only be loaded from a file


class _SourceOnlyLoader(machinery.SourceFileLoader):
    """A lock does not cover bytecode, so none in the plugin's folder may run."""

    def get_code(self, fullname: str) -> Any:
        source = _sources.get(os.path.abspath(self.path))
        if source is None:
            raise _changed(self.path)
        return self.source_to_code(source, self.path)


class _ExtensionLoader(machinery.ExtensionFileLoader):
    def create_module(self, spec: machinery.ModuleSpec) -> Any:
        if _extensions.get(os.path.abspath(self.path)) != _digest(self.path):
            raise _changed(self.path)
        return super().create_module(spec)


def pin_sources(folder: pathlib.Path) -> None:
    """From now on, imports from `folder` give what it holds now. Hidden folders are left out."""
    for path in _files(str(folder), ()):
        with contextlib.suppress(OSError):  # then it cannot be imported
            if path.endswith(".py"):
                _sources[path] = pathlib.Path(path).read_bytes()
            elif path.endswith(tuple(machinery.EXTENSION_SUFFIXES)):
                _extensions[path] = _digest(path)
    find = machinery.FileFinder.path_hook(
        (_ExtensionLoader, machinery.EXTENSION_SUFFIXES), (_SourceOnlyLoader, [".py"])
    )

    def find_within_plugin(path: str) -> Any:
        place = pathlib.Path(os.path.abspath(path))
        if not place.is_relative_to(folder) or any(
            map(_is_hidden, place.relative_to(folder).parts)
        ):
            raise ImportError(path)
        return find(str(place))

    sys.path_hooks.insert(0, find_within_plugin)
    sys.path_importer_cache.clear()


def _files(folder: str, above: tuple[str, ...]) -> Iterator[str]:
    """Follows links as a lock does, except those that lead back up."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                yield path
            elif not _is_hidden(name):
                yield from _files(path, (*above, real))


def _is_hidden(name: str) -> bool:
    return name.startswith(".")


def _digest(path: str) -> bytes:
    return hashlib.sha256(pathlib.Path(path).read_bytes()).digest()


def _changed(path: str) -> ImportError:
    return ImportError(f"{os.path.basename(path)} is newer than the worker; load the plugin again")
