"""Sizes and colours. A phone shows the picture at a little under half its width, so 22 pixels read as 10 points."""

from typing import NamedTuple

Colour = tuple[int, int, int]

WIDTH = 800
MOST_HEIGHT = 1024
"""Teams shows no larger picture."""
MARGIN = 28
RIGHT = WIDTH - MARGIN
BOTTOM = MOST_HEIGHT - MARGIN

WHITE: Colour = (255, 255, 255)
INK: Colour = (27, 36, 48)
FAINT: Colour = (92, 104, 120)
GREY: Colour = (140, 150, 163)
COLOURS: list[Colour] = [
    (31, 102, 214),
    (224, 116, 22),
    (18, 148, 118),
    (200, 52, 84),
    (126, 87, 194),
    (24, 160, 200),
    (146, 108, 44),
    (206, 98, 176),
]
NEGATIVE = COLOURS[1]
SHADES = 20
"""How many steps lie between white and each colour. The PNG's palette holds them all."""


class Font(NamedTuple):
    size: int
    bold: bool = False

    @property
    def height(self) -> int:
        return self.size + 4


TITLE = Font(32, bold=True)
LABEL = Font(24)
STRONG = Font(24, bold=True)
SMALL = Font(22)
SMALL_STRONG = Font(22, bold=True)
CELL = Font(20)


def tint(colour: Colour, strength: float) -> Colour:
    """Returns the shade between white, at 0, and the colour, at 1."""
    step = round(strength * SHADES) / SHADES
    red, green, blue = (round(255 - (255 - channel) * step) for channel in colour)
    return red, green, blue


GRID = tint(GREY, 0.25)


def colours(count: int, *, has_others: bool = False) -> list[Colour]:
    """Returns a colour for each series. The one that gathers the others is grey."""
    chosen = [COLOURS[number % len(COLOURS)] for number in range(count)]
    return [*chosen[:-1], GREY] if has_others else chosen
