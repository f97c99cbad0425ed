"""Queries that the data team has checked, and the feedback that leads to them."""
