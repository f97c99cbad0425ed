"""Tells what kind of model the `model` setting names."""

DEFAULT_MODEL = "bedrock:global.anthropic.claude-sonnet-5-5"


def is_embedded(model: str) -> bool:
    return model.partition(":")[0] == "local"


CLASSIC, HARNESS, RUNTIME = "bedrock-agent", "agentcore-harness", "agentcore"


def is_managed(model: str) -> bool:
    return model.partition(":")[0] in (CLASSIC, HARNESS, RUNTIME)
