"""Decides what each column of a result means, from its own expression in the query."""
