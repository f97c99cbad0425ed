"""Stores, indexes and exports the queries that the data team has verified."""
