"""What a model may call. Each tool is its arguments, its description and what it does."""

from agent_core.agent.tools.base import Tool
from agent_core.agent.tools.calls import TOOLS, call_tools, tools_for
from agent_core.agent.tools.queries import RunSql

__all__ = ["TOOLS", "RunSql", "Tool", "call_tools", "tools_for"]
