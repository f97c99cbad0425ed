"""Lays an answer out, checks who may see it, and posts it once."""
