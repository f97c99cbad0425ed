"""Writes a tiny ONNX model, so that the real embedding code runs with no download.

Each word has an axis of its own, which its synonyms share.
"""

import json

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

_FLOAT, _INT64 = 1, 7


def write_model(folder, *synonyms):
    groups = [["[UNK]"], *(group.split() for group in synonyms)]
    axes = {word: number for number, group in enumerate(groups) for word in group}
    vectors = np.eye(len(groups), dtype="<f4")[list(axes.values())]
    vectors[0] *= 0.01
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(axes)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    (folder / "onnx").mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"pad_token_id": 0}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"model_max_length": 512, "pad_token": "[UNK]"}))
    # The numbers are the fields of onnx.proto's messages.
    graph = [
        (1, [(1, "vectors"), (1, "input_ids"), (2, "output"), (4, "Gather")]),
        (2, "lookup"),
        (5, [*((1, size) for size in vectors.shape), (2, _FLOAT), (8, "vectors"), (9, vectors.tobytes())]),
        (11, _tensor("input_ids", _INT64)),
        (11, _tensor("attention_mask", _INT64)),
        (12, _tensor("output", _FLOAT)),
    ]
    (folder / "onnx" / "model_quantized.onnx").write_bytes(_message([(1, 8), (7, graph), (8, [(2, 13)])]))
    return str(folder)


def _tensor(name, kind):
    return [(1, name), (2, [(1, [(1, kind)])])]


def _message(fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            body = (
                _message(value)
                if isinstance(value, list)
                else value.encode()
                if isinstance(value, str)
                else value
            )
            encoded += _varint(number << 3 | 2) + _varint(len(body)) + body
    return encoded


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
