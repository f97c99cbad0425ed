"""The durable inbox, and the worker that takes jobs from it."""
