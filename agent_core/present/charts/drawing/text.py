"""Measures, fits and rasterises text. Every character is drawn as itself: there is no markup."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, takewhile

from PIL import Image, ImageDraw

from agent_core.common.text import CJK
from agent_core.present.charts.drawing.style import Font
from agent_core.present.charts.fonts import plain, runs

_LONGEST = 300
"""More characters than fit on any chart."""
_JOINED = re.compile(r"[\u0300-\u036f\u0590-\u1dff\ufb1d-\ufeff]")
"""Scripts whose letters join or run from right to left, so that their text must be laid out whole."""
_PIECE = re.compile(r"[^\W\d_]+|.")
_WORD = re.compile(rf"\s*(?:{CJK.pattern}[\u3001\u3002\uff09\uff0c]?|(?:(?!{CJK.pattern})\S)+)")


@lru_cache(maxsize=8192)
def width(text: str, font: Font) -> int:
    return math.ceil(sum(sum(_lengths(piece, font)) for piece in _pieces(text)))


def rasters(text: str, font: Font) -> Iterator[tuple[int, Image.Image]]:
    """Yields the text's masks, each with its distance from the left."""
    left = 0.0
    for piece in _pieces(text):
        if piece != " ":
            yield round(left), _raster(piece, font)
        left += sum(_lengths(piece, font))


def _pieces(text: str) -> list[str]:
    """Splits the text into words and single figures. Rasterising is slow, and these recur where labels don't."""
    text = plain(text)
    return _PIECE.findall(text) if not _JOINED.search(text) else [text]


@lru_cache(maxsize=8192)
def _lengths(text: str, font: Font) -> list[float]:
    return [face.getlength(run) for run, face in runs(text, font.size, bold=font.bold)]


@lru_cache(maxsize=2048)
def _raster(text: str, font: Font) -> Image.Image:
    """Returns the text as a mask, twice the font's size in height, with its capitals centred."""
    lefts = [round(left) for left in accumulate(_lengths(text, font), initial=0.0)]
    mask = Image.new("L", (lefts[-1] + 4, 2 * font.size))
    for (run, face), left in zip(runs(text, font.size, bold=font.bold), lefts, strict=False):
        ImageDraw.Draw(mask).text((left, round(1.36 * font.size)), run, 255, face, "ls")
    return mask


def fit(text: str, font: Font, room: float, *, keep_end: bool = False) -> str:
    """Shortens the text with an ellipsis until it fits: at its end or, to keep that, in its middle."""
    text = plain(text)
    if len(text) <= _LONGEST and width(text, font) <= room:
        return text

    def cut(kept: int) -> str:
        end = kept // 2 if keep_end else 0
        return f"{text[: kept - end].rstrip()}…{text[len(text) - end :].lstrip()}"

    fits, too_long = 0, min(len(text), _LONGEST)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        fits, too_long = (middle, too_long) if width(cut(middle), font) <= room else (fits, middle)
    return cut(fits)


def fit_all(texts: list[str], font: Font, room: float) -> list[str]:
    """Fits each text. If some would then read the same, it keeps their ends, or drops the start that all share."""
    fitted = [fit(text, font, room) for text in texts]
    if len(set(fitted)) == len(set(texts)):
        return fitted
    alike = takewhile(lambda chars: len(set(chars)) == 1, zip(*texts, strict=False))
    shared = max(0, "".join(chars[0] for chars in alike).rfind(" "))
    rests = [f"…{text[shared:].lstrip()}" for text in texts] if shared else texts
    others = ([fit(text, font, room, keep_end=end) for text in rests] for end in (False, True))
    return max(others, key=lambda each: len(set(each)))


def wrap(text: str, font: Font, room: float, most_lines: int) -> list[str]:
    """Breaks the text into lines. The last is shortened if need be."""
    text = plain(text)
    if len(text) <= _LONGEST and width(text, font) <= room:
        return [text] if text else []
    lines = [""]
    for word in _WORD.findall(text[: _LONGEST * most_lines]):
        if lines[-1] and len(lines) < most_lines and width(lines[-1] + word, font) > room:
            lines.append(word.lstrip())
        else:
            lines[-1] += word
    return [fit(line, font, room) for line in lines]


def widest(texts: list[str], font: Font) -> int:
    return max((width(text[:_LONGEST], font) for text in texts), default=0)
