"""The protocol that every state store implements."""

from typing import Protocol


class Store(Protocol):
    """Named maps of text. A map expires as a whole, `ttl` seconds after the last write that gave one.

    Every method raises `StateUnavailable` when the store can't be reached.
    """

    async def get(self, key: str, field: str) -> str | None: ...

    async def read(self, key: str) -> dict[str, str]:
        """Returns the whole map, in no particular order."""

    async def put(self, key: str, fields: dict[str, str], ttl: float | None = None) -> None:
        """Sets these fields atomically, and keeps the others."""

    async def claim(self, key: str, field: str, value: str, ttl: float) -> bool:
        """Sets the field if it is absent, and returns whether it did. Otherwise nothing changes."""

    async def remove(self, key: str, *fields: str) -> None:
        """Removes these fields or, given none, the whole map."""

    async def keys(self, prefix: str = "") -> list[str]:
        """Returns the keys that start with `prefix`, sorted."""

    async def ttl(self, key: str) -> float | None:
        """Returns the seconds until the map expires, or None if it doesn't."""

    async def warnings(self) -> list[str]:
        """Returns a warning for each server setting that could lose data, for `genbi doctor`."""

    async def close(self) -> None: ...
