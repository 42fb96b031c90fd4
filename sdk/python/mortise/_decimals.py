"""Decimals, which come as a number or, with every digit kept, as a string."""

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ._shapes import Invalid, Shape
from ._tags import NUMBER_TAGS, STRING_TAGS, number_of, tags_in

TEXT = r"number | (/** @pattern ^-?[0-9]+(\.[0-9]+)?$ */ string)"
INEXACT = 'a number this long may have lost digits; send it as a string, such as "12.34"'

_DIGITS_OF_DOUBLE = 15
_WIDE = decimal.Context(prec=1000, traps=[])
_RULES: dict[str, tuple[str, Callable[[Decimal, Decimal], bool]]] = {
    "minimum": ("at least", operator.ge),
    "maximum": ("at most", operator.le),
    "exclusiveMinimum": ("more than", operator.gt),
    "exclusiveMaximum": ("less than", operator.lt),
    "multipleOf": ("a multiple of", lambda value, step: _WIDE.remainder(value, step).is_zero()),
}


def is_inexact(value: Any) -> bool:
    """The host reads a number as a double, unless it is written as an integer of 64 bits."""
    if isinstance(value, int):  # it writes a whole double below 2**53 as an integer
        return bool(10**_DIGITS_OF_DOUBLE <= abs(value) < 2**53)
    if not isinstance(value, float):
        return False
    digits = Decimal(repr(value)).normalize(_WIDE).as_tuple().digits
    return abs(value) >= 2**53 or len(digits) > _DIGITS_OF_DOUBLE


def read(value: Any) -> Decimal:
    if is_inexact(value):
        raise Invalid.because(INEXACT)
    return Decimal(str(value))


def bounded(shape: Shape, note: str) -> Shape:
    """Holds a string to the bounds in `note`, which the gate applies only to a number."""
    tags = tags_in(note)
    for name, _ in tags:
        if name in STRING_TAGS:
            raise TypeError(f"@{name} would not hold for a Decimal sent as a number; use a bound")
    bounds = [(name, number_of(name, value)) for name, value in tags if name in NUMBER_TAGS]

    def read_within_bounds(value: Any) -> Any:
        try:
            number = Decimal(str(value))
        except decimal.InvalidOperation:  # it is another alternative of a union
            return shape.convert(value)
        for name, bound in bounds:
            words, holds = _RULES[name]
            if number.is_nan() or not holds(number, bound):
                raise Invalid.because(f"must be {words} {bound}")
        return shape.convert(value)

    return shape._replace(read=read_within_bounds)
