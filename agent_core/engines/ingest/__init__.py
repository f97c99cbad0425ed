"""Loads data files into DuckDB tables."""
