"""Short names for things that are stored, the same in every process."""

import re
from hashlib import sha256

from agent_core.settings import Settings


def digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:24]


def warehouses_digest(settings: Settings) -> str:
    """Keeps apart what is stored about different warehouses. A new password doesn't change it."""
    return digest(sorted((name, re.sub(r":[^:/]*@", "@", url)) for name, url in settings.sources.items()))
