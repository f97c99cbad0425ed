"""The agent for a model too small for tool calls. It writes one query; code does the rest of the checking."""
