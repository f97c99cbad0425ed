"""Syncs table metadata from external catalogs into the store, a folder or a Knowledge Base."""
