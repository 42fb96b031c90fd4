"""The rules of real Pydantic and annotated_types, on the parameters of a Python tool."""

import dataclasses
import datetime
import os
import pathlib
import sys
import unittest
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
        ]
        for annotation, good, bad in cases:
            with self.subTest(annotation), mortise.Host() as host:
                agent = agent_with(host, annotation)
                self.assertEqual(agent.call("take", {"value": good}).answer, "ran")
                self.assertIn("was not run", str(agent.call("take", {"value": bad}).error))

    def test_a_rule_that_cannot_hold_is_refused_at_once(self):
        cases = [
            Annotated[int, at.Predicate(bool)],
            Annotated[int, pydantic.AfterValidator(abs)],
            Annotated[int, Field(alias="n")],
            Annotated[int, Field(default=3)],
            Annotated[str, pydantic.StringConstraints(to_lower=True)],
            Annotated[datetime.date, Field(ge=datetime.date(2020, 1, 1))],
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
