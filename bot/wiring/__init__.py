"""Builds objects from settings."""
