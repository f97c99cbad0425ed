"""Turns text into vectors, with a small model on the CPU."""

import logging
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from agent_core.knowledge.search.lexical import Scores

if TYPE_CHECKING:
    from fastembed import TextEmbedding

log = logging.getLogger(__name__)

_MODEL_FILE = "onnx/model_quantized.onnx"


class Embedder:
    """Loads an embedding model on demand, and embeds text with it."""

    def __init__(self, name: str) -> None:
        """`name` is a Hugging Face repository or a folder."""
        self.name = name
        self.is_usable = name != "none" and find_spec("fastembed") is not None
        self._model: TextEmbedding | None = None
        self._loading = threading.Lock()

    def load(self) -> bool:
        """Loads the model once, and returns whether it is usable."""
        with self._loading:
            if self.is_usable and not self._model:
                try:
                    self._model = _open(self.name)
                except Exception as error:  # the hub, the tokenizer and ONNX share no base class
                    self.is_usable = False
                    log.warning(
                        "Search goes by words alone, as the model `%s` couldn't be loaded (%s). "
                        "Check `search.embeddings`.",
                        self.name,
                        type(error).__name__,
                    )
        return self.is_usable

    def embed(self, texts: Sequence[str]) -> Scores:
        assert self._model, "call load() first"
        # In a batch, a quantised model's vector for one text depends on the others.
        return np.array(list(self._model.embed(texts, batch_size=1)), np.float32)


def _open(name: str) -> "TextEmbedding":
    folder = Path(name) if Path(name).is_dir() else _download(name)

    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"] != str(folder) for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            str(folder), PoolingType.MEAN, True, ModelSource(hf=name), dim=0, model_file=_MODEL_FILE
        )
    # One thread keeps a question quick on a busy machine, where several would wait for each other.
    return TextEmbedding(str(folder), specific_model_path=str(folder), threads=1)


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, _MODEL_FILE), str):
        return Path(cached).parents[1]
    return Path(snapshot_download(repository, allow_patterns=["*.json", _MODEL_FILE]))
