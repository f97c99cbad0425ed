"""Caches embeddings in the store by a hash of their text, so that only new text is embedded."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from agent_core.common.digest import digest
from agent_core.common.durations import DAY
from agent_core.knowledge.search.embedder import Embedder
from agent_core.knowledge.search.lexical import Scores
from agent_core.store.base import Store

_VECTOR_FORMAT = 1
"""Raising it embeds every text again."""
_BATCH_SIZE = 64
_TTL_SECONDS = 90 * DAY


class Vectors:
    """An embedder with a persistent cache."""

    def __init__(self, embedder: Embedder, store: Store, warehouses: str) -> None:
        self.embedder = embedder
        self.embedded = 0
        """How many texts this process has had to embed."""
        self._store = store
        self._key = f"vectors:{_VECTOR_FORMAT}:{warehouses}:{digest(embedder.name)}"
        self._lock = asyncio.Lock()

    async def of(self, texts: Sequence[str], progress: Callable[[int, int], None]) -> Scores | None:
        """Returns a vector per text, or None without a model.

        Each batch is saved as it is embedded, so a restart loses little.
        """
        if not texts or not await asyncio.to_thread(self.embedder.load):
            return None
        async with self._lock:
            stored = await self._store.read(self._key)
            missing = [text for text in dict.fromkeys(texts) if digest(text) not in stored]
            for start in range(0, len(missing), _BATCH_SIZE):
                batch = missing[start : start + _BATCH_SIZE]
                vectors = await asyncio.to_thread(self.embedder.embed, batch)
                new = {digest(text): _packed(vector) for text, vector in zip(batch, vectors, strict=True)}
                await self._store.put(self._key, new, _TTL_SECONDS)
                stored |= new
                self.embedded += len(batch)
                progress(start + len(batch), len(missing))
        return await asyncio.to_thread(_unpacked, (stored[digest(text)] for text in texts))

    async def keep_only(self, texts: Collection[str]) -> None:
        """Deletes the stored vectors of every other text."""
        if unused := (await self._store.read(self._key)).keys() - set(map(digest, texts)):
            await self._store.remove(self._key, *unused)


def _packed(vector: Scores) -> str:
    return b64encode(vector.astype("<f2").tobytes()).decode()


def _unpacked(vectors: Iterable[str]) -> Scores:
    return np.array([np.frombuffer(b64decode(vector), "<f2") for vector in vectors], np.float32)
