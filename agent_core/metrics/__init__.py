"""Compiles metrics and dimensions, from the knowledge folder or from dbt, to deterministic SQL."""
