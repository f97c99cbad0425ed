"""Looks for a small database on which two queries disagree. It lives in memory, never in the warehouse."""
