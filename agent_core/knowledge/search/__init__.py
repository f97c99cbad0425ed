"""Ranks tables for a question."""
