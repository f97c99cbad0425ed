"""Answers that need no model: the team's metrics and verified queries."""
