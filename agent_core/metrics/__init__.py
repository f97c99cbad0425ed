"""Metrics and dimensions, from the knowledge folder or from dbt, compiled to the same SQL each time."""
