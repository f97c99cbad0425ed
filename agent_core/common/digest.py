"""Hashes values for use in store keys."""

from hashlib import sha256


def digest(value: object) -> str:
    """Returns a short hash of the value's `repr`, which is the same in every process."""
    return sha256(repr(value).encode()).hexdigest()[:24]
