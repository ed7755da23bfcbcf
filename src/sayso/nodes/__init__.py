"""What a node type is written with. Plug-ins import from here; see docs/writing-a-node.md."""

from sayso.errors import StepError, UnsettledError
from sayso.flow.document import Effect
from sayso.flow.props import Column, InPath, OutPath, Props, Sent, Url, prop
from sayso.flow.values import File, Table
from sayso.nodes.registry import node
from sayso.nodes.step import Step
from sayso.text import Text

__all__ = [
    "Column",
    "Effect",
    "File",
    "InPath",
    "OutPath",
    "Props",
    "Sent",
    "Step",
    "StepError",
    "Table",
    "Text",
    "UnsettledError",
    "Url",
    "node",
    "prop",
]
