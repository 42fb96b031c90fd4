"""The rules of real Pydantic and annotated_types, on the parameters of a Python tool."""

import dataclasses
import datetime
import decimal
import inspect
import json
import os
import pathlib
import sys
import tempfile
import unittest
import uuid
from typing import Annotated, Optional

import annotated_types as at
import pydantic
from pydantic import Field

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
        ]
        for annotation in cases:
            with self.subTest(annotation), mortise.Host() as host:
                self.assertRaisesRegex(TypeError, r"take\(value\)", agent_with, host, annotation)

    def test_a_field_in_place_of_a_default_names_the_cure(self):
        def take(n: int = Field(le=9)) -> None:
            pass

        with mortise.Host() as host:
            self.assertRaisesRegex(TypeError, "n: Annotated", host.tool, take)

    def test_a_signature_does_not_hide_a_rule(self):
        def take(n: Annotated[int, Field(le=9)]) -> None:
            pass

        with mortise.Host() as host, self.assertRaisesRegex(TypeError, "would not be enforced"):
            host.tool(signature="type take = (n: integer) => void;")(take)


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
