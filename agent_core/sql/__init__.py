"""The gate, and the passes that a statement goes through in it."""
