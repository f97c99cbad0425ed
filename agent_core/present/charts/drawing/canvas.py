"""A picture to draw on, which remembers where its text is so that labels can keep clear of each other."""

import io
import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from PIL import Image, ImageDraw

from agent_core.present.charts.drawing import style
from agent_core.present.charts.drawing.style import INK, MARGIN, MOST_HEIGHT, WHITE, WIDTH, Colour, Font
from agent_core.present.charts.drawing.text import rasters, width

Point = tuple[float, float]
Align = Literal["left", "centre", "right"]

_SMOOTHING = 3
"""Pillow doesn't anti-alias shapes, so curves are drawn this many times larger and then reduced."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def touches(self, other: "Box", gap: float = 0) -> bool:
        is_level = self.top < other.bottom and other.top < self.bottom
        return is_level and self.left < other.right + gap and other.left < self.right + gap


def text_box(at: Point, text: str, font: Font, align: Align = "left") -> Box:
    """Returns where the text goes: level with `at`, and moved sideways if it would leave the picture."""
    length = width(text, font)
    left = at[0] - length * {"left": 0, "centre": 0.5, "right": 1}[align]
    left = max(8, min(left, WIDTH - 8 - length))
    return Box(left, at[1] - font.height / 2, left + length, at[1] + font.height / 2)


class Canvas:
    """A white picture that is as tall as what is drawn on it."""

    def __init__(self) -> None:
        self.written: list[tuple[str, Box]] = []
        self._image = Image.new("RGB", (WIDTH, MOST_HEIGHT), WHITE)
        self._bottom = 0.0

    def text(self, at: Point, text: str, font: Font, colour: Colour = INK, align: Align = "left") -> Box:
        box = text_box(at, text, font, align)
        if text:
            for offset, mask in rasters(text, font):
                self._image.paste(colour, (round(box.left) + offset, round(at[1]) - font.size), mask)
            self._note(text, box)
        return box

    def upright_text(self, foot: Point, text: str, font: Font, colour: Colour) -> None:
        """Writes upwards from `foot`."""
        x, y = foot
        for offset, mask in rasters(text, font):
            corner = round(x) - font.size, round(y) - offset - mask.width
            self._image.paste(colour, corner, mask.transpose(Image.Transpose.ROTATE_90))
        self._note(text, Box(x - font.height / 2, y - width(text, font), x + font.height / 2, y))

    def is_free(self, box: Box) -> bool:
        return not any(box.touches(other, gap=8) for _, other in self.written)

    def rectangle(self, box: Box, colour: Colour) -> None:
        """Fills the box, which is made at least a pixel each way."""
        left, right = sorted((round(box.left), round(box.right)))
        top, bottom = sorted((round(box.top), round(box.bottom)))
        self._image.paste(colour, (left, top, max(right, left + 1), max(bottom, top + 1)))
        self._bottom = max(self._bottom, bottom)

    def dot(self, centre: Point, radius: int, colour: Colour, opacity: float = 1) -> None:
        self._image.paste(
            colour, (round(centre[0]) - radius, round(centre[1]) - radius), _disc(radius, opacity)
        )

    def lines(self, paths: Sequence[Sequence[Point]], thickness: float, colour: Colour) -> None:
        """Draws each path, anti-aliased."""
        points = [point for path in paths for point in path]
        if not points:
            return
        left, top = (math.floor(min(each) - thickness) for each in zip(*points, strict=True))
        right, bottom = (math.ceil(max(each) + thickness) for each in zip(*points, strict=True))
        mask = Image.new("L", ((right - left) * _SMOOTHING, (bottom - top) * _SMOOTHING))
        pen = ImageDraw.Draw(mask)
        for path in paths:
            enlarged = [((x - left) * _SMOOTHING, (y - top) * _SMOOTHING) for x, y in path]
            pen.line(enlarged, 255, round(thickness * _SMOOTHING), "curve" if len(path) < 100 else None)
        self._image.paste(colour, (left, top), mask.reduce(_SMOOTHING))

    def ring(self, box: Box, hole: float, slices: Iterable[tuple[float, Colour]]) -> None:
        """Draws slices clockwise from the top, each given as its share. `hole` is a share of the width."""
        size = round(box.right - box.left) * _SMOOTHING
        image = Image.new("RGB", (size, size), WHITE)
        pen, middle, edges = ImageDraw.Draw(image), size / 2, [-90.0]
        for share, colour in slices:
            if share:
                edges.append(edges[-1] + 360 * share)
                pen.pieslice((0, 0, size - 1, size - 1), edges[-2], edges[-1], colour)
        for angle in map(math.radians, edges[1:] if len(edges) > 2 else []):
            end = middle + size * math.cos(angle), middle + size * math.sin(angle)
            pen.line([(middle, middle), end], WHITE, 3 * _SMOOTHING)
        pen.circle((middle, middle), middle * hole, WHITE)
        self._image.paste(image.reduce(_SMOOTHING), (round(box.left), round(box.top)))
        self._bottom = max(self._bottom, box.bottom)

    def png(self) -> bytes:
        """Returns the picture with a fixed palette, which encodes several times faster than full colour."""
        image = self._image.crop((0, 0, WIDTH, min(MOST_HEIGHT, round(self._bottom) + MARGIN)))
        file = io.BytesIO()
        image.quantize(palette=_palette(), dither=Image.Dither.NONE).save(file, "PNG", compress_level=2)
        return file.getvalue()

    def _note(self, text: str, box: Box) -> None:
        self.written.append((text, box))
        self._bottom = max(self._bottom, box.bottom)


@cache
def _disc(radius: int, opacity: float) -> Image.Image:
    mask = Image.new("L", (16 * radius, 16 * radius))
    ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), round(255 * opacity))
    return mask.reduce(8)


@cache
def _palette() -> Image.Image:
    inks = (INK, style.FAINT, style.GREY, *style.COLOURS)
    shades = [style.tint(ink, step / style.SHADES) for ink in inks for step in range(1, style.SHADES + 1)]
    # A shade very near white would stand in for it, since Pillow matches colours only roughly.
    shades = [WHITE, *(shade for shade in shades if min(shade) < 244)]
    image = Image.new("P", (1, 1))
    image.putpalette([channel for shade in shades for channel in shade])
    return image
