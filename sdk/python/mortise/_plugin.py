"""`@mortise.tool`, which marks the tools of a plugin."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from ._tools import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Function = TypeVar("Function", bound=Callable[..., Any])

marked: dict[Callable[..., Any], Options] = {}
"""In the order of their marks. Their annotations are read once the whole module has loaded."""


@overload
def tool(function: Function) -> Function: ...


@overload
def tool(**options: "Unpack[Options]") -> Callable[[Function], Function]: ...


def tool(function: Callable[..., Any] | None = None, **options: "Unpack[Options]") -> Any:
    """Makes a function a tool of the plugin that it is in, and leaves it as it is."""
    check_options(options)

    def mark(function: Function) -> Function:
        marked[function] = options
        return function

    return mark(function) if function else mark


def check_options(options: Options) -> None:
    for name in options.keys() - Options.__optional_keys__:
        raise TypeError(f"a tool has no option `{name}`, only {', '.join(Options.__annotations__)}")
    if options.get("effect", "read") not in ("read", "write", "dangerous"):
        raise TypeError('a tool\'s effect is "read", "write" or "dangerous"')
