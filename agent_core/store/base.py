from typing import Protocol


class Store(Protocol):
    """Named maps of text. A map expires as a whole, `ttl` seconds after the last write that gave one.

    Every method raises `StateUnavailable` when the store can't be reached.
    """

    async def get(self, key: str, field: str) -> str | None: ...

    async def read(self, key: str) -> dict[str, str]:
        """The whole map, in no particular order."""

    async def put(self, key: str, fields: dict[str, str], ttl: float | None = None) -> None:
        """Set these fields, all or none, and keep the others."""

    async def claim(self, key: str, field: str, value: str, ttl: float) -> bool:
        """Set the field unless it is set. True for the one caller that set it; the others change nothing."""

    async def remove(self, key: str, *fields: str) -> None:
        """Remove these fields or, given none, the whole map."""

    async def keys(self, prefix: str = "") -> list[str]:
        """In sorted order."""

    async def ttl(self, key: str) -> float | None:
        """Seconds until the map expires, if it does."""

    async def warnings(self) -> list[str]:
        """Settings under which the store would lose data, for `genbi doctor`."""

    async def close(self) -> None: ...
