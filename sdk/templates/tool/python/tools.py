from typing import Annotated

import mortise


# The effect may also be "write", or "dangerous", which asks a person first. The host has checked
# the arguments. To tell the model of a failure, raise a mortise.ToolError that says what to do.
@mortise.tool(effect="read")
def greet(name: Annotated[str, "What the person is called. @minLength 1 @maxLength 100"]) -> str:
    """Write a greeting for a person."""
    return f"Hello, {name}!"
