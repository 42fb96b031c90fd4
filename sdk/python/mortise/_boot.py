"""What the host starts for a plugin in Python: `python _boot.py MODULE`.

It imports this package from where it lies, and nothing else from there, so that a plugin's own
environment stays as it is.
"""

import importlib
import importlib.util
import os
import sys


def _main() -> None:
    if sys.version_info < (3, 10):  # noqa: UP036 - the host starts whichever Python it finds
        sys.exit(f"a plugin needs Python 3.10 or later, and {sys.executable} is older")
    package = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [folder for folder in sys.path if folder != package]
    spec = importlib.util.spec_from_file_location("mortise", os.path.join(package, "__init__.py"))
    assert spec and spec.loader
    sys.modules["mortise"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["mortise"])
    importlib.import_module("mortise._worker").serve(sys.argv[1])


if __name__ == "__main__":
    _main()
