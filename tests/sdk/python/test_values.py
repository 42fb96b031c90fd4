"""What only Python can check of a value, and which source a plugin's worker runs."""

import dataclasses
import datetime
import pathlib
import tempfile
import unittest
from decimal import Decimal
from typing import Annotated, NewType

import mortise

SCRIPTED = "model = { api = 'scripted', replies = [{}] }"
Money = NewType("Money", Decimal)


@dataclasses.dataclass
class Digit:
    n: int
    scale: dataclasses.InitVar[int] = 1

    def __post_init__(self, scale):
        self.n *= scale
        if self.n > 9:
            raise ValueError("too big")


class Values(unittest.TestCase):
    def send(self, annotation, value, **options):
        """The value as the tool got it, or the words with which the call was refused."""
        got = []

        def take(x):
            got.append(x)

        take.__annotations__ = {"x": annotation}
        with mortise.Host() as host:
            host.tool(**options)(take)
            error = str(host.load_text(SCRIPTED).call("take", {"x": value}).error)
        if got:
            return got[0]
        self.assertIn("was not run", error)
        return error

    def test_a_dataclass_refuses_an_argument(self):
        self.assertEqual(self.send(Digit, {"n": 2, "scale": 4}), Digit(8))
        self.assertIn("x[1]: too big", self.send(list[Digit], [{"n": 1}, {"n": 10}]))

    def test_a_dataclass_corrects_an_output(self):
        script = """[{ text = '{"n":500}' }, { text = '{"n":5}' }]"""
        with mortise.Host() as host:
            agent = host.load_text(SCRIPTED.replace("[{}]", script), output=Digit)
            self.assertEqual(agent.run("Go.").output, Digit(5))

    def test_a_time_that_python_lacks_is_corrected(self):
        self.assertIn("second must be", self.send(datetime.datetime, "2016-12-31T23:59:60Z"))
        self.assertIn("year", self.send(datetime.date, "0000-01-01"))

    def test_a_set_holds_only_what_it_can(self):
        for annotation in (set[Digit], frozenset[tuple[int, list[int]]]):
            self.assertRaisesRegex(TypeError, r"take\(x\).*use a list", self.send, annotation, [])
        self.assertEqual(self.send(set[tuple[int, ...]], [[1]]), {(1,)})
        self.assertIn("cannot hold", self.send(set, [[1]]))
        self.assertIn("must all differ", self.send(set[Decimal], ["1", "1.0"]))

    def test_a_decimal_keeps_its_digits_or_is_refused(self):
        positive = Annotated[Money, "@minimum 0"]
        for value in ("12345678901234567.89", 12345678901234567, 1234567890123.45, 0.1):
            self.assertEqual(self.send(positive, value), Decimal(str(value)))
        for value in (12345678901234567.89, 0.1234567890123456, 1234567890123456.1, 1e20):
            self.assertIn("as a string", self.send(Decimal, value))

    def test_a_bound_holds_for_a_decimal_in_a_string(self):
        cents = Annotated[Money, "@exclusiveMinimum 0, @maximum 9 @multipleOf 0.01"]
        self.assertEqual(self.send(cents, "8.07"), Decimal("8.07"))
        for value, words in (("0", "more than 0"), ("500", "at most 9"), ("1.001", "of 0.01")):
            self.assertIn(words, self.send(cents, value))

    def test_the_strictest_of_a_repeated_bound_holds(self):
        digit = Annotated[int, "@maximum 9 @minimum 0", "@maximum 20 @minimum 2"]
        self.assertEqual(self.send(digit, 2), 2)
        self.assertIn("9", self.send(digit, 10))
        self.assertIn("2", self.send(digit, 1))

    def test_a_signature_allows_words_but_no_check(self):
        signature = "type take = (x: unknown) => unknown;"
        self.assertEqual(self.send(Annotated[int, "A count."], 1, signature=signature), 1)
        with self.assertRaisesRegex(TypeError, "would not be enforced"):
            self.send(list[Digit], [], signature=signature)


class Worker(unittest.TestCase):
    def test_a_later_edit_does_not_run(self):
        with tempfile.TemporaryDirectory() as name, mortise.Host() as host:
            folder = pathlib.Path(name)
            (folder / "lib").mkdir()
            (folder / "plugin.toml").write_text("plugin = { name = 'p', python = 'p.py' }")
            (folder / "p.py").write_text(
                "import importlib, sys, mortise\nsys.path.append('lib')\n@mortise.tool\n"
                "def word(module: str) -> str:\n"
                "    importlib.invalidate_caches()\n"
                "    return importlib.import_module(module).WORD"
            )
            for file in ("helper.py", "lib/deep.py"):
                (folder / file).write_text("WORD = 'old'")
            agent = host.load_text(f"{SCRIPTED}\nplugins.p.path = '{folder}'")
            for file in ("helper.py", "lib/deep.py", "added.py"):
                (folder / file).write_text("WORD = 'new'")
            for module in ("helper", "deep"):
                self.assertEqual(agent.call("word", {"module": module}).answer, "old")
            self.assertIn("newer than", str(agent.call("word", {"module": "added"}).error))
