"""Helpers that know nothing of genbi's domain: errors, text, YAML, records and AWS clients."""
