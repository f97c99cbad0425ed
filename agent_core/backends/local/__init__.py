"""The agent for a model too small for tool calls. The model writes one query, and code repairs and checks it."""
