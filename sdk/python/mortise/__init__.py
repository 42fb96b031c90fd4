"""Mortise, a native host for LLM agents, in a Python program. docs/embedding.md is the tutorial."""

from ._context import Context
from ._errors import FatalError, HostError, PassingError, ToolError
from ._files import File
from ._host import Agent, Host
from ._parts import Attachment
from ._plugin import tool
from ._policies import Subject, Verdict
from ._runs import Event, Pending, Report, Run

__all__ = [
    "Agent",
    "Attachment",
    "Context",
    "Event",
    "FatalError",
    "File",
    "Host",
    "HostError",
    "PassingError",
    "Pending",
    "Report",
    "Run",
    "Subject",
    "ToolError",
    "Verdict",
    "tool",
]
