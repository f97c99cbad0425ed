from hashlib import sha256


def digest(value: object) -> str:
    """A short name for plain data, the same in every process."""
    return sha256(repr(value).encode()).hexdigest()[:24]
