import runpy
import unittest
from pathlib import Path


class Promises(unittest.TestCase):
    def test_the_first_program_still_runs(self):
        runpy.run_path(str(Path(__file__).parents[2] / "promises/v1/program.py"))
