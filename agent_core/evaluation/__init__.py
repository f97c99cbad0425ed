"""Decides whether two queries give the same answer to a question, and scores suites of questions."""
