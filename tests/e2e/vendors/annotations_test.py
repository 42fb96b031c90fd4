"""The rules of real Pydantic and annotated_types, on the parameters of a Python tool."""

import dataclasses
import datetime
import decimal
import inspect
import json
import os
import pathlib
import re
import sys
import tempfile
import unittest
import uuid
from typing import Annotated, Any, NewType, Optional

import annotated_types as at
import pydantic
from pydantic import Field
from typing_extensions import TypedDict

sys.path.insert(0, str(pathlib.Path(__file__).parents[3] / "sdk/python"))
os.environ["MORTISE_LIBRARY"] = os.environ["MORTISE_BUILD"] + "/lib/libmortise.so.1"

import mortise


@dataclasses.dataclass
class Line:
    count: pydantic.PositiveInt


class Pet(pydantic.BaseModel):
    name: str = Field(min_length=1, description="Ask @minimum or a */ b.")
    young: list["Pet"] = []


class Stay(pydantic.BaseModel, strict=True):
    booking: uuid.UUID = Field(alias="bookingId")
    start: datetime.date
    nights: int = Field(default=1, ge=1)
    price: decimal.Decimal
    pets: list[Pet] = []

    @pydantic.field_validator("start")
    @classmethod
    def is_open(cls, day):
        if day.weekday() == 6:
            raise ValueError("we are closed on Sundays")
        return day


@pydantic.with_config(pydantic.ConfigDict(str_max_length=3))
class Code(TypedDict):
    text: str


class Subcode(Code):
    pass


@dataclasses.dataclass
class Even:
    n: int

    @pydantic.field_validator("n")
    @classmethod
    def is_even(cls, n):
        if n % 2:
            raise ValueError("it is odd")
        return n


@dataclasses.dataclass
class Digit:
    n: int = dataclasses.field(metadata={"le": 9})


def model(annotation):
    return pydantic.create_model("Box", x=(annotation, ...))


Money = NewType("Money", decimal.Decimal)
Numbers = NewType("Numbers", list[int])
STAY = {"bookingId": str(uuid.UUID(int=1)), "start": "2024-03-01", "price": "10.50"}
SUNDAY = {**STAY, "start": "2024-03-03"}


def scripted(host, *replies):
    """A manifest whose model gives these replies, and the requests that it has had."""
    requests, left = [], list(replies)

    @host.model("script")
    def answer(request):
        requests.append(request)
        return left.pop(0)

    return "model = { url = 'program', name = 'script' }", requests


def agent_with(host, annotation):
    def take(value):
        return "ran"

    take.__annotations__ = {"value": annotation, "return": str}
    host.tool(take)
    return host.load_text("model = { api = 'scripted', replies = [{}] }")


class Annotations(unittest.TestCase):
    def test_each_rule_holds_at_the_gate(self):
        cases = [
            (Annotated[int, Field(le=9, description="A digit.")], 9, 500),
            (Annotated[float, Field(gt=0, lt=1)], 0.5, 1),
            (Annotated[int | None, Field(ge=1)], None, 0),
            (Optional[Annotated[int, at.MultipleOf(5)]], 10, 11),  # noqa: UP045
            (Annotated[int, at.Interval(ge=1, le=3), "A rank."], 3, 4),
            (Annotated[str, at.Len(2, 3)], "äöü", "a"),
            (Annotated[str, Field(pattern=r"^a*/\d @x$")], "aa/1 @x", "a /1 @x"),
            (Annotated[str, pydantic.StringConstraints(max_length=2, pattern="^a")], "ab", "ba"),
            (Annotated[list[int] | str, Field(max_length=1)], [1], [1, 2]),
            (Annotated[dict[str, int], at.MinLen(1)], {"a": 1}, {}),
            (list[Annotated[int, Field(ge=0, le=9)]], [9], [1, 10]),
            (pydantic.conint(strict=True, lt=3), 2, 3),
            (list[Line], [{"count": 1}], [{"count": 0}]),
            (Annotated[int, at.Predicate(bool)], 1, 0),
            (
                Annotated[datetime.date, Field(ge=datetime.date(2020, 1, 1))],
                "2020-01-01",
                "2019-12-31",
            ),
            (Annotated[decimal.Decimal, Field(le=9)], "8.50", "500"),
            (Annotated[decimal.Decimal, Field(le=9, decimal_places=1)], "8.5", "500"),
            (Annotated[set[int], Field(max_length=2)], [1, 2], [1, 1]),
            (pydantic.HttpUrl, "https://example.com/", "ftp://example.com/"),
            (Stay | Pet, {"name": "a"}, {"name": ""}),
            (Annotated[Stay, "A stay."] | None, STAY, {**STAY, "nights": 0}),
            (Annotated[Money, Field(le=9)], "9.00", "500"),
            (Annotated[Money | None, at.Le(9)], None, "9.0000000000000000001"),
            (Annotated[Money, "@maximum 9", pydantic.AfterValidator(abs)], "9", "500"),
            (Annotated[Numbers | str, at.MaxLen(1)], [1], [1, 2]),
            (Annotated[Any, at.MaxLen(1)], [1], [1, 2]),
            (Code, {"text": "abc"}, {"text": "abcd"}),
            (list[Subcode], [{"text": "abc"}], [{"text": "abcd"}]),
            (Even, {"n": 2}, {"n": 3}),
            (Even | Code, {"n": 2}, {"n": 3}),
            (Digit, {"n": 9}, {"n": 10}),
            (pydantic.NaiveDatetime, "2020-01-01T00:00:00", "2020-01-01T00:00:00Z"),
            (Annotated[str, Field(pattern=r"^\w+$")], "José", "a b"),
            (Annotated[str, Field(pattern=r"^\W+$")], "!", "é"),
            (Annotated[str, Field(pattern=r"^(?=.*\d).{2}$")], "a1", "ab"),
            (model(Annotated[str, Field(pattern=r"^\w+$")]), {"x": "José"}, {"x": "a b"}),
            (Annotated[str, Field(pattern=re.compile("^a$", re.I))], "A", "b"),
            (Annotated[pydantic.PositiveInt, Field(gt=5)], 6, 5),
            (model(Annotated[pydantic.PositiveInt, Field(gt=5)]), {"x": 6}, {"x": 5}),
            (Annotated[int | str, Field(pattern=r"^\w+$")], 1, "a b"),
            (Annotated[pydantic.PositiveInt | None, Field(gt=-5)], 1, 0),
            (Annotated[int, Field(le=9, description="As @max or (@minimum 3) says.")], 1, 10),
            (model(list[Money | None]), {"x": [0.1, "0.12345678901234567"]}, {"x": [1 / 3]}),
            (model(tuple[float, Money]), {"x": [1 / 3, 1]}, {"x": [1, 1e20]}),
        ]
        for annotation, good, bad in cases:
            with self.subTest(annotation), mortise.Host() as host:
                agent = agent_with(host, annotation)
                self.assertEqual(agent.call("take", {"value": good}).answer, "ran")
                self.assertIn("was not run", str(agent.call("take", {"value": bad}).error))

    def test_a_rule_that_cannot_hold_is_refused_at_once(self):
        cases = [
            Annotated[int, pydantic.AfterValidator(abs), range(3)],
            Annotated[datetime.datetime, at.Timezone(None)],
            Annotated[int, Field(alias="n")],
            Annotated[int, Field(default=3)],
            Annotated[int, range(3)],
            Annotated[list[Annotated[int, "@maximum 9"]], pydantic.AfterValidator(sorted)],
            model(model(list[Annotated[int, "@maximum 9"]])),
            Annotated[Money, Field(max_length=3)],
            set[Pet],
            Annotated[str, Field(pattern="^a"), Field(pattern=r"^\w+$")],
            Annotated[int, at.Le(5), Field(le=9), pydantic.AfterValidator(abs)],
        ]
        for annotation in cases:
            with self.subTest(annotation), mortise.Host() as host:
                self.assertRaisesRegex(TypeError, r"take\(value\)", agent_with, host, annotation)

    def test_a_field_in_place_of_a_default_names_the_cure(self):
        def take(n: int = Field(le=9)) -> None:
            pass

        with mortise.Host() as host:
            self.assertRaisesRegex(TypeError, "n: Annotated", host.tool, take)

    def test_a_tag_in_a_model_names_its_place_and_the_cure(self):
        with mortise.Host() as host, self.assertRaisesRegex(TypeError, r"Box\.x.*Field\(le=9\)"):
            agent_with(host, model(Annotated[int, "@maximum 9"]))

    def test_a_signature_does_not_hide_a_rule(self):
        def take(n) -> None:
            pass

        rules = (Annotated[int, Field(le=9)], Annotated[int, "@maximum 9"])
        for annotation in (*rules, list[Line], NewType("Own", Line), Pet, Code, Even, Digit):
            take.__annotations__["n"] = annotation
            with self.subTest(annotation), mortise.Host() as host:
                add = host.tool(signature="type take = (n: unknown) => void;")
                self.assertRaisesRegex(TypeError, r"take\(n\).*would not be enforced", add, take)


class Models(unittest.TestCase):
    def test_a_validator_corrects_the_model_before_a_person_is_asked(self):
        got = []
        with mortise.Host() as host:

            @host.tool(effect="dangerous")
            def book(stays: list[Stay]) -> Stay:
                got.extend(stays)
                return stays[0]

            calls = [
                {"calls": [{"name": "book", "arguments": {"stays": [stay]}}]}
                for stay in (SUNDAY, STAY)
            ]
            manifest, requests = scripted(host, *calls, "Booked.")
            paused = host.load_text(manifest).run(f"Book {STAY}")
            told = requests[1]["messages"][-1]["content"]
            self.assertRegex(told, r"(?s)was not run.*stays\[0\].start: .*closed on Sundays")
            self.assertEqual((paused.usage["corrections"], got), (1, []))

            self.assertEqual(paused.pending[0].approve().wait().answer, "Booked.")
            self.assertEqual((got[0].price, got[0].booking.int), (decimal.Decimal("10.50"), 1))
            self.assertNotIn("nights", got[0].model_fields_set)
            result = json.loads(requests[2]["messages"][-1]["content"])
            self.assertEqual(result, {**STAY, "nights": 1, "pets": []})

    def test_an_output_is_corrected_and_becomes_an_object(self):
        with mortise.Host() as host:
            manifest, requests = scripted(host, json.dumps(SUNDAY), json.dumps(STAY))
            report = host.load_text(manifest, output=Stay).run("Find a stay.")
            self.assertIn("closed on Sundays", requests[1]["messages"][-1]["content"])
            self.assertEqual(report.output.start, datetime.date(2024, 3, 1))
            self.assertEqual(host.report(report.run).output, report.output)

    def test_a_plugin_checks_its_models_in_its_worker(self):
        with tempfile.TemporaryDirectory() as name, mortise.Host() as host:
            folder = pathlib.Path(name)
            (folder / ".venv").symlink_to(sys.prefix)
            (folder / "plugin.toml").write_text("plugin = { name = 'p', python = 'p.py' }")
            (folder / "p.py").write_text(
                "import datetime, decimal, uuid, mortise, pydantic\nfrom pydantic import Field\n"
                f"{inspect.getsource(Pet)}{inspect.getsource(Stay)}"
                "@mortise.tool\ndef day(stay: Stay) -> int: return stay.start.day"
            )
            agent = host.load_text(f"{scripted(host)[0]}\nplugins.p.path = '{folder}'")
            self.assertEqual(agent.call("day", {"stay": STAY}).output, 1)
            self.assertRegex(str(agent.call("day", {"stay": SUNDAY}).error), "(?s)not run.*Sundays")
