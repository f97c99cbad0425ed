"""Short names for things that are stored, the same in every process."""

from hashlib import sha256


def digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:24]
