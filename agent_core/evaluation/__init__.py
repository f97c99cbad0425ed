"""Tells whether two queries answer a question alike, and scores suites of questions with that."""
