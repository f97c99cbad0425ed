"""The gate, and the checks and rewrites that it applies to each statement."""
