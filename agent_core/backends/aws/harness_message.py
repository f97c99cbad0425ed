"""Puts one of the harness's messages together from the pieces in which it streams."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Block:
    """One content block of a message: text, a tool call or reasoning."""

    text: str = ""
    tool: dict[str, str] = field(default_factory=dict)
    arguments: str = ""
    reasoning: dict[str, Any] = field(default_factory=dict)

    def add(self, delta: dict[str, Any]) -> None:
        self.text += delta.get("text", "")
        self.arguments += delta.get("toolUse", {}).get("input", "")
        for name, piece in delta.get("reasoningContent", {}).items():
            self.reasoning[name] = self.reasoning[name] + piece if name in self.reasoning else piece

    def whole(self) -> dict[str, Any] | None:
        """Returns the content block, or None for a blank one, which Bedrock sends but rejects as input."""
        if self.tool:
            arguments = {}
            with suppress(ValueError):  # the tool's own result tells the model of the mistake
                arguments = json.loads(self.arguments)
            return {"toolUse": self.tool | {"input": arguments}}
        if "redactedContent" in self.reasoning:
            return {"reasoningContent": self.reasoning}
        if self.reasoning:
            return {"reasoningContent": {"reasoningText": {"text": ""} | self.reasoning}}
        return {"text": self.text} if self.text.strip() else None


class StreamedMessage:
    """Collects stream events into one message."""

    def __init__(self) -> None:
        self.stop_reason = ""
        self._blocks: dict[int, Block] = defaultdict(Block)

    def add(self, event: dict[str, Any]) -> None:
        match event:
            case {"contentBlockStart": {"contentBlockIndex": index, "start": {"toolUse": tool}}}:
                self._blocks[index].tool = {name: tool[name] for name in ("toolUseId", "name")}
            case {"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}}:
                self._blocks[index].add(delta)
            case {"messageStop": {"stopReason": reason}}:
                self.stop_reason = reason

    @property
    def text(self) -> str:
        return "".join(block.text for block in self._blocks.values()).strip()

    @property
    def reasoning(self) -> str:
        return "".join(block.reasoning.get("text", "") for block in self._blocks.values()).strip()

    @property
    def calls(self) -> list[Block]:
        return [block for block in self._blocks.values() if block.tool]

    @property
    def content(self) -> list[dict[str, Any]]:
        return list(filter(None, (block.whole() for block in self._blocks.values())))
