"""The tags in a comment of a signature, such as `@maximum 9`."""

import decimal
import re

NUMBER_TAGS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
STRING_TAGS = ("minLength", "maxLength", "pattern", "format")
_COUNT_TAGS = ("minItems", "maxItems", "minProperties", "maxProperties")
_NAMES = "|".join((*NUMBER_TAGS, *STRING_TAGS, *_COUNT_TAGS, "default", "example"))

_TAG = re.compile(rf'(?<![^\s*])@({_NAMES})\b[:=]?[ \t]*("(?:\\.|[^"\\])*"|\S*)')
# Wider than the tags, so that a misspelt one is noticed too.
_RULE = re.compile(r"(?<![a-z0-9\\])@(min|max|exclusive|multiple|pattern|format|unique)", re.I)
_SIGN = re.compile(rf"(?<![^\s*])@|(?<![A-Za-z0-9])@(?=(?:{_NAMES}|uniqueItems|param)\b)")


def as_prose(text: str) -> str:
    """So that nothing in it is read as a tag."""
    return _SIGN.sub(r"\\@", text)


def states_rule(item: object) -> bool:
    return isinstance(item, str) and _RULE.search(item) is not None


def tags_in(note: str) -> list[tuple[str, str]]:
    """The name and the first word, or the quoted string, of each tag that takes a value."""
    return _TAG.findall(note)


def number_of(name: str, value: str) -> decimal.Decimal:
    try:
        return decimal.Decimal(value.rstrip(".,;"))
    except decimal.InvalidOperation:
        raise TypeError(f"@{name} needs a number, not {value!r}") from None


def without_repeats(note: str) -> str:
    """The gate takes each tag once, so only the strictest of a repeated bound stays."""
    kept: dict[str, re.Match[str]] = {}
    for tag in _TAG.finditer(note):
        name = tag[1]
        other = kept.setdefault(name, tag)
        if name in ("default", "example") or tag[2] == other[2]:
            continue
        if not re.search("min|max", name, re.I):
            raise TypeError(f"`{other[0]}` and `{tag[0]}` are on one value; combine them into one")
        strictest = max if "min" in name.lower() else min
        kept[name] = strictest(other, tag, key=lambda one: number_of(one[1], one[2]))

    def keep(tag: re.Match[str]) -> str:
        stays = tag[1] in ("default", "example") or kept[tag[1]].start() == tag.start()
        return tag[0] if stays else ""

    return _TAG.sub(keep, note)
