"""Matches questions to metrics and verified queries without a model.

A question with an unknown word, or with more than one interpretation, is left to the agent.
"""
